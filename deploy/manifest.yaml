# Rendered from the chart by scripts/manifest, for Kubernetes 1.34 and an instance principal.
# Replace each REPLACE, and give the autoscaler's image your cluster's minor version.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: oci-autoscaler-provider
      app.kubernetes.io/instance: "oci-autoscaler-provider"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
data:
  config.yaml: |
    nodeGroupAutoDiscovery: []
    nodes:
    - 0:10:ocid1.nodepool.REPLACE
    paused: false
  # The autoscaler's --cloud-config.
  externalgrpc.yaml: |
    address: unix:///etc/oci-socket/grpc
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "oci-autoscaler-provider"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
rules:
  # The provider.
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch, create, delete]}
  # This role owns the stand-ins, so that they go with the release.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: ["oci-autoscaler-provider"], verbs: [get]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  # The autoscaler taints and drains nodes, and watches all that the scheduler does.
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, services]
    verbs: [get, list, watch]
  - {apiGroups: [apps], resources: [daemonsets, replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaims, resourceslices]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "oci-autoscaler-provider"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "oci-autoscaler-provider"}
subjects:
  - {kind: ServiceAccount, name: "oci-autoscaler-provider", namespace: "kube-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: ["oci-autoscaler-provider-templates"], verbs: [get, create, patch]}
  # RBAC cannot limit creation to a name.
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [get, update, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [cluster-autoscaler], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "oci-autoscaler-provider"}
subjects:
  - {kind: ServiceAccount, name: "oci-autoscaler-provider", namespace: "kube-system"}
---
apiVersion: v1
kind: Service
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
spec:
  # A provider that cannot reach OCI has the most to tell, to Prometheus and to the autoscaler.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
  ports:
    - {name: metrics, port: 8087}
    - {name: autoscaler, port: 8085}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "oci-autoscaler-provider"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: oci-autoscaler-provider
    app.kubernetes.io/instance: "oci-autoscaler-provider"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    # Without a surge, an upgrade needs no spare room.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: oci-autoscaler-provider
      app.kubernetes.io/instance: "oci-autoscaler-provider"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: oci-autoscaler-provider
        app.kubernetes.io/name: oci-autoscaler-provider
        app.kubernetes.io/version: 0.1.0
      annotations:
        checksum/settings: d827049039f82a8b65a9b0f52e637cf3bc5d1e0dec7d6198edf901a5e3dcae7d
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      serviceAccountName: "oci-autoscaler-provider"
      automountServiceAccountToken: true
      terminationGracePeriodSeconds: 45
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      priorityClassName: system-cluster-critical
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: oci-autoscaler-provider
                    app.kubernetes.io/instance: "oci-autoscaler-provider"
      initContainers:
        - name: provider
          image: "REPLACE/oci-autoscaler-provider:0.1.0"
          imagePullPolicy: IfNotPresent
          # This makes it a sidecar, which starts before the autoscaler and stops after it.
          restartPolicy: Always
          args:
            - --config=/etc/oci-autoscaler/config.yaml
            - --in-cluster
            - --templates-config-map=kube-system/oci-autoscaler-provider-templates
            - --stand-in-owner=oci-autoscaler-provider
            - --expander-address=127.0.0.1:8088
            - --expander-self-signed
            - --expander-cert=/etc/oci-autoscaler-expander/tls.crt
            - --expander-key=/etc/oci-autoscaler-expander/tls.key
            - --metrics-address=:8087
            - --shutdown-grace=25s
            - --address=unix:///etc/oci-socket/grpc
            # Over before another replica can lead.
            - --autoscaler-timeout=20s
          # As variables, so that `kubectl exec … check` signs in the same way.
          env:
            - {name: OCI_CLI_AUTH, value: instance-principal}
            - {name: AUTOSCALER_VERSION, value: "v1.34.5"}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
          ports:
            - {name: metrics, containerPort: 8087}
          startupProbe:
            httpGet: {path: /healthz, port: 8087}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: 8087}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: 8087}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/oci-autoscaler, readOnly: true}
            - {name: expander, mountPath: /etc/oci-autoscaler-expander}
            - {name: socket, mountPath: /etc/oci-socket}
      containers:
        - name: cluster-autoscaler
          image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.5"
          imagePullPolicy: IfNotPresent
          command: [./cluster-autoscaler]
          args:
            - --cloud-provider=externalgrpc
            - --cloud-config=/etc/oci-autoscaler/externalgrpc.yaml
            - --namespace=kube-system
            - --address=:8085
            - --scan-interval=10s
            # Outlasts the 10 s that a leader clings on, and then its provider's --autoscaler-timeout.
            - --leader-elect-lease-duration=35s
            - --max-node-provision-time=25m
            # The autoscaler passes over an expander that fails, and would then pick at random.
            - --expander=grpc,least-waste
            - --grpc-expander-url=127.0.0.1:8088
            - --grpc-expander-cert=/etc/oci-autoscaler-expander/tls.crt
            # Balancing would spread the nodes onto pools that the expander turned down, so it must be asked for.
            - --balance-similar-node-groups=false
            - "--balancing-ignore-label=displayName"
            - "--balancing-ignore-label=hostname"
            - "--balancing-ignore-label=internal_addr"
            - "--balancing-ignore-label=name"
            - "--balancing-ignore-label=oci.oraclecloud.com/fault-domain"
            - "--balancing-ignore-label=oci.oraclecloud.com/host.id"
            - "--balancing-ignore-label=oci.oraclecloud.com/host.rack_id"
            - "--balancing-ignore-label=oci.oraclecloud.com/rdma.hpc_island_id"
            - "--balancing-ignore-label=oci.oraclecloud.com/rdma.local_block_id"
            - "--balancing-ignore-label=oci.oraclecloud.com/rdma.network_block_id"
            - "--balancing-ignore-label=oke.oraclecloud.com/pool.name"
            - --balancing-ignore-label=oci-autoscaler.node-restriction.kubernetes.io/stand-in
            - --startup-taint=cni.istio.io/not-ready
            - --startup-taint=kubeip.com/not-ready
            - --startup-taint=node.cilium.io/agent-not-ready
            - --startup-taint=node.cluster.x-k8s.io/uninitialized
            # Later releases always have it on, and earlier ones would wait for an API that is not served.
            - --enable-dynamic-resource-allocation
            # The provider has it drop a misleading copy of a node, but not one from before its own restart.
            - --node-info-cache-expire-time=1ms
          ports:
            - {name: autoscaler, containerPort: 8085}
          livenessProbe:
            httpGet: {path: /health-check, port: 8085}
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 300Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/oci-autoscaler, readOnly: true}
            - {name: socket, mountPath: /etc/oci-socket}
            - {name: expander, mountPath: /etc/oci-autoscaler-expander, readOnly: true}
      volumes:
        - name: config
          configMap: {name: "oci-autoscaler-provider"}
        # The provider makes the certificate here, and it lasts as long as the pod.
        - name: expander
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
