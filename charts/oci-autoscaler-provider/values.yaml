# sidecar: the autoscaler and the provider in one pod.
# standalone: the provider alone, behind mutual TLS, for an autoscaler that you install yourself.
layout: sidecar
# In the sidecar layout the two talk over a unix socket, which is faster than loopback and which no
# other container can reach. auto is for the autoscalers that it was tried with: 1.33 to 1.36.
unixSocket: auto

image:
  # Required: no image is published. docs/install.md says how to build one.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Pools of either kind, such as {ocid: ocid1.nodepool.oc1.iad.aaaa, min: 0, max: 10}.
# The text of the provider's --nodes works too, as an entry or for the whole: "0:10:OCID, 1:5:OCID".
pools: []
# Pools to find by tag, such as {compartmentId: OCID, tags: {autoscale: "true"}, min: 0, max: 10}.
# With a clusterId it finds that cluster's node pools; without, instance pools.
# The text of --node-group-auto-discovery works too, as an entry or for the whole.
discovery: []
# Node pools for the provider to make as they are needed, each a copy of a base in one shape, size,
# domain and capacity type (docs/families.md). This serves most clusters, with machines that are sized
# to the pods, and replaced when they are outdated, dead or needlessly dear:
#   - {name: general, base: OCID, max: 50, requirements: {}, capacity: [preemptible, on-demand], replace: true}
families: []
# The most that all pools may come to, such as {cpu: 400, memory: 2Ti, gpus: 8, pricePerHour: 100}
# (docs/pricing.md). A family takes the same.
limits: {}
# Pools among which a dear node is replaced by a cheaper one, and nothing else is (docs/replacing.md),
# such as {family: general} or {pools: [preemptible, on-demand]}.
moveBack: []
# Holds every pool at its size.
paused: false

# More of the provider's YAML file (docs/configuration.md): defaults, pools, checkCapacity,
# maxFamilyMembers, gpuLabel, listInterval, refreshInterval, readLag, ociEndpoint, okeEndpoint,
# ociCaCert, logFormat, v, and in the standalone layout autoscalerArg.
# The first four, like pools, discovery, families and paused above, change without a restart.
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

# The switches from here to dra are ways to opt out. With patchNodes, recordEvents, learnTemplates and
# dra all off, the provider does not watch the cluster (docs/configuration.md says what is lost).
patchNodes:
  # Lets the provider identify self-managed Nodes and mark those that it deletes.
  enabled: true
  # Also lets it write Node status, for pools with the GPU stack hami.
  hamiTotals: true

# Copies the provider's history to Kubernetes Events (docs/operations.md).
recordEvents: true

# Corrects templates from real Nodes (docs/templates.md), and keeps what it learns in the ConfigMap
# <full name>-templates.
learnTemplates: true

# Shows machines that are unlike their pool's new ones as a group that can only shrink, so that new
# nodes are sized by the pool as it is now.
splitOutdated: true

# Lowers each pool's maximum to what service limits, quotas and reservations leave
# (docs/capacity.md). Without its IAM statements it warns once, and limits nothing.
checkLimits: true

# Lets the provider choose which pool grows: the cheapest that can launch (docs/capacity.md). It
# turns balancing off unless autoscaler.balancingLabels asks. auto is on, unless you have chosen
# autoscaler.expanders or priorities, or set a flag of the expander's in autoscaler.extraArgs. With
# true it is put before your expanders.
expander:
  enabled: auto

# Lets resource claims wake empty pools that have the GPU stack dra or compute domains (docs/gpus.md).
# The provider may then create and delete ResourceSlices.
dra:
  enabled: true

# Serves ProvisioningRequests, so that Kueue starts a job only once all its Nodes are there
# (docs/gpu-jobs.md).
provisioningRequests:
  enabled: false
  # Installs their CustomResourceDefinition, and leaves it at an uninstall. auto does so if the
  # cluster lacks it.
  crd: auto

# Keys of taints that new Nodes lose once some agent has started, beside the well-known ones. The
# provider leaves them out of templates, and the autoscaler waits for them to go.
startupTaints: []

provider:
  resources:
    requests: {cpu: 100m, memory: 128Mi}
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
    # Default: the release for the cluster's minor version. Where the chart is rendered without a
    # cluster, give Helm --kube-version.
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  scanIntervalSeconds: 10
  # Bare-metal and GPU machines are slow to boot.
  maxNodeProvisionTime: 25m
  # In order: random, most-pods, least-waste, least-nodes, price, priority. Empty for the
  # provider's own, or for least-waste if that is off.
  expanders: []
  # For the priority expander: patterns for pool OCIDs, not names, by priority. The highest wins.
  priorities: {}
  # auto is on, but for where the provider's expander chooses and balancingLabels names none. true
  # is on there too, unless expander.enabled is true.
  balanceSimilarNodeGroups: auto
  # OKE's labels that differ between otherwise equal nodes.
  balancingIgnoreLabels:
    - displayName
    - hostname
    - internal_addr
    - name
    - oci.oraclecloud.com/fault-domain
    - oci.oraclecloud.com/host.id
    - oci.oraclecloud.com/host.rack_id
    - oci.oraclecloud.com/rdma.hpc_island_id
    - oci.oraclecloud.com/rdma.local_block_id
    - oci.oraclecloud.com/rdma.network_block_id
    - oke.oraclecloud.com/pool.name
  # If any are named, pools are balanced when these labels of theirs are equal, whatever their
  # sizes, and the list above is not used.
  balancingLabels: []
  # Such as --scale-down-unneeded-time=20m.
  extraArgs: []
  extraEnv: []
  resources:
    requests: {cpu: 100m, memory: 300Mi}

# Only for the standalone layout.
tls:
  # generated: the provider makes them, keeps them in two Secrets and renews them.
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
