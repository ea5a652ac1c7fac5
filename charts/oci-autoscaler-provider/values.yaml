# sidecar: the autoscaler and the provider in one pod, talking over loopback.
# standalone: the provider alone, behind mutual TLS, for an autoscaler that you install yourself.
layout: sidecar

image:
  # Required: no image is published. docs/install.md says how to build one.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Pools of either kind, such as {ocid: ocid1.nodepool.oc1.iad.aaaa, min: 0, max: 10}.
pools: []
# Pools to find by tag, such as {compartmentId: OCID, tags: {autoscale: "true"}, min: 0, max: 10}.
# With a clusterId it finds that cluster's node pools; without, instance pools.
discovery: []
# Holds every pool at its size.
paused: false

# More of the provider's YAML file (docs/configuration.md): defaults, pools, checkCapacity,
# gpuLabel, listInterval, refreshInterval, readLag, ociEndpoint, okeEndpoint, ociCaCert and v.
# The first three, like pools, discovery and paused above, change without a restart.
config: {}
# Your own shape, GPU and price facts (docs/templates.md).
catalog: {}

oci:
  # instance-principal, workload-identity, api-key, security-token or resource-principal.
  auth: instance-principal
  # Required for workload-identity and resource-principal. Otherwise the credentials' own.
  region: ""
  # For api-key and security-token: a Secret with an OCI config file under the key `config`, and
  # the files that it names. It is mounted at /etc/oci.
  # For resource-principal: a Secret with the keys `rpst` and `private.pem`.
  secretName: ""
  profile: DEFAULT

patchNodes:
  # Lets the provider identify self-managed Nodes and mark those that it deletes.
  enabled: false
  # Also lets it write Node status, for pools with the GPU settings stack=hami,publish=true.
  hamiTotals: false

provider:
  resources:
    requests: {cpu: 100m, memory: 64Mi}
    limits: {memory: 512Mi}
  extraArgs: []
  # Such as HTTPS_PROXY.
  extraEnv: []
  extraVolumeMounts: []
  # How long it works on what it owes OCI after being told to stop.
  shutdownGraceSeconds: 25

# Only for the sidecar layout.
autoscaler:
  # One leads and the others stand by. Each replica's provider polls OCI.
  replicas: 2
  image:
    repository: registry.k8s.io/autoscaling/cluster-autoscaler
    # Default: the release for the cluster's minor version.
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  scanIntervalSeconds: 10
  # Bare-metal and GPU machines are slow to boot.
  maxNodeProvisionTime: 25m
  # In order: random, most-pods, least-waste, least-nodes, price, priority.
  expanders: [least-waste]
  # For the priority expander: patterns for pool OCIDs, by priority. The highest wins.
  priorities: {}
  balanceSimilarNodeGroups: true
  # OKE's labels that differ between otherwise equal nodes.
  balancingIgnoreLabels:
    - displayName
    - hostname
    - internal_addr
    - name
    - oci.oraclecloud.com/fault-domain
    - oci.oraclecloud.com/host.id
    - oci.oraclecloud.com/host.rack_id
  # Such as --scale-down-unneeded-time=20m.
  extraArgs: []
  extraEnv: []
  resources:
    requests: {cpu: 100m, memory: 300Mi}

# Only for the standalone layout.
tls:
  # generated: by the chart, for ten years, and kept across upgrades. Tools that only render the
  #   chart, such as Argo CD, cannot keep it; use one of the others there.
  # cert-manager: from a CA of its own, since every client of the CA can delete nodes.
  # existing: from existingSecret.
  source: generated
  # With tls.crt, tls.key, and the clients' CA as ca.crt.
  existingSecret: ""
networkPolicy:
  enabled: true
  # Who may reach the gRPC port. The default is the pods of upstream's chart, in this namespace.
  autoscaler:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: externalgrpc-cluster-autoscaler
  # Who may reach the metrics port. Empty for anyone.
  monitoring: []

serviceAccount:
  create: true
  # Default: the release's full name. A workload-identity policy names it.
  name: ""
  annotations: {}
rbac:
  create: true

# An instance principal is that of the node, so keep the pod on nodes of your dynamic group, and
# preferably off those that it manages.
nodeSelector: {}
tolerations: []
# Default: replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
priorityClassName: system-cluster-critical
podAnnotations: {}
podLabels: {}
extraVolumes: []
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

monitoring:
  # These two need the Prometheus operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap with the label that Grafana's sidecar looks for.
  dashboard: false
  # For your Prometheus' selectors.
  labels: {}

fullnameOverride: ""
