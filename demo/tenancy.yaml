# The demo's tenancy: an empty instance pool and an empty OKE GPU node pool.
region: us-ashburn-1
settings: {latency: 20ms, bootTime: 1s, terminateTime: 1s}

shapes:
  - shape: VM.Standard.E4.Flex
    isFlexible: true
    ocpus: 1
    memoryInGBs: 16
    memoryOptions: {defaultPerOcpuInGBs: 16}
  - {shape: VM.GPU.A10.2, ocpus: 30, memoryInGBs: 480, gpus: 2, gpuDescription: NVIDIA® A10}

instanceConfigurations:
  - id: ocid1.instanceconfiguration.oc1.iad.web
    instanceDetails:
      launchDetails:
        shape: VM.Standard.E4.Flex
        shapeConfig: {ocpus: 4, memoryInGBs: 32}

instancePools:
  - id: ocid1.instancepool.oc1.iad.web
    displayName: web
    instanceConfigurationId: ocid1.instanceconfiguration.oc1.iad.web

nodePools:
  - id: ocid1.nodepool.oc1.iad.gpu
    name: gpu
    nodeShape: VM.GPU.A10.2
    initialNodeLabels:
      - {key: oci-autoscaler/accelerator, value: A10}
