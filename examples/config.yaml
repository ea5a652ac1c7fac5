# For --config. Flags are keys here, in camelCase; docs/configuration.md lists them.

address: 127.0.0.1:8086
auth: instance-principal
# Needed for learning, Events and patching. Outside a pod, give kubeconfig instead.
# inCluster: true

# From here on, a change takes effect while the provider runs.

# The brake: holds every pool at its size.
paused: false

# min:max:ocid. These limits win over discovery's.
nodes:
  - 1:10:ocid1.nodepool.oc1.iad.aaaaaaaaexample

# For specs that name no compartment.
compartment: ocid1.compartment.oc1..aaaaaaaaexample
nodeGroupAutoDiscovery:
  - clusterId:ocid1.cluster.oc1.iad.aaaaaaaaexample,nodepoolTags:autoscale=true,min:0,max:10
  # An instance pool belongs to no cluster, so a tag must say whose it is.
  - instancepoolTags:autoscale=true&cluster=prod-iad,min:0,max:4

# Node pools that are made as they are needed, as copies of the base.
families:
  - name: general
    base: ocid1.nodepool.oc1.iad.aaaaaaaaexample
    max: 50
    sizes: [{ocpus: 2, memoryInGBs: 16}, {ocpus: 8, memoryInGBs: 64}]
    capacity: [preemptible, on-demand]

# For every pool. YAML wins over the pool's tags.
defaults:
  labels:
    example.com/scaled: "true"

# Each entry applies to the pools that match all of its ocid, name, tags and family.
# Later ones win.
pools:
  - name: inference
    gpu: {stack: hami, split: 10, discovery: true, publish: true}
    taints: ["dedicated=inference:NoSchedule"]

  - tags: {workload: training}
    # Ask for a capacity report first, since these shapes are often sold out.
    checkCapacity: true
    resources: {nvidia.com/mlnxnics: 16, ephemeral-storage: 900Gi}
    hourlyPrice: 52

  - ocid: ocid1.nodepool.oc1.iad.aaaaaaaaexample
    allocatable: {memory: 29508936Ki}
    options: {scaleDownUnneededTime: 20m}
