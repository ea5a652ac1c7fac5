# Values for upstream's cluster-autoscaler chart, beside a release named oci-autoscaler-provider
# with layout=standalone in the same namespace. Set image.tag to your cluster's minor version.
cloudProvider: externalgrpc
# That chart renders no Deployment without this. The provider decides which pools there are.
autoDiscovery:
  clusterName: unused
extraArgs:
  cloud-config: /etc/oci-autoscaler/externalgrpc.yaml
  max-node-provision-time: 25m
  # The autoscaler passes over an expander that fails, and would then pick at random.
  expander: grpc,least-waste
  # For another release name or namespace, the provider's chart prints the address.
  grpc-expander-url: oci-autoscaler-provider.kube-system.svc:8088
  grpc-expander-cert: /etc/oci-autoscaler-tls/ca.crt
  # Balancing would spread the nodes onto pools that the expander turned down. The labels are for
  # when you choose another expander, and turn it on.
  balance-similar-node-groups: "false"
  balancing-ignore-label_1: displayName
  balancing-ignore-label_2: hostname
  balancing-ignore-label_3: internal_addr
  balancing-ignore-label_4: name
  balancing-ignore-label_5: oci.oraclecloud.com/fault-domain
  balancing-ignore-label_6: oci.oraclecloud.com/host.id
  balancing-ignore-label_7: oci.oraclecloud.com/host.rack_id
  balancing-ignore-label_8: oci.oraclecloud.com/rdma.hpc_island_id
  balancing-ignore-label_9: oci.oraclecloud.com/rdma.local_block_id
  balancing-ignore-label_10: oci.oraclecloud.com/rdma.network_block_id
  balancing-ignore-label_11: oke.oraclecloud.com/pool.name
  balancing-ignore-label_12: oci-autoscaler.node-restriction.kubernetes.io/stand-in
  startup-taint_1: cni.istio.io/not-ready
  startup-taint_2: kubeip.com/not-ready
  startup-taint_3: node.cilium.io/agent-not-ready
  startup-taint_4: node.cluster.x-k8s.io/uninitialized
  # The provider has it drop a misleading copy of a node, but not one from before its own restart.
  node-info-cache-expire-time: 1ms
  # Only on 1.34, for pools with the GPU stack dra. Later releases always have it on.
  # enable-dynamic-resource-allocation: true
extraVolumes:
  - name: provider-address
    configMap: {name: oci-autoscaler-provider}
  - name: provider-tls
    secret: {secretName: oci-autoscaler-provider-client-tls}
extraVolumeMounts:
  - {name: provider-address, mountPath: /etc/oci-autoscaler, readOnly: true}
  - {name: provider-tls, mountPath: /etc/oci-autoscaler-tls, readOnly: true}
