# Sizes are from Oracle's "Compute Shapes".
settings: {bootTime: 500ms, terminateTime: 500ms}

shapes:
  - {shape: VM.Standard.E5.Flex, isFlexible: true, ocpus: 1, memoryInGBs: 12}
  - {shape: VM.Standard.A1.Flex, isFlexible: true, ocpus: 1, memoryInGBs: 6}
  - {shape: BM.Standard.E4.128, ocpus: 128, memoryInGBs: 2048}
  - {shape: VM.GPU3.1, ocpus: 6, memoryInGBs: 90, gpus: 1}
  - {shape: VM.GPU.A10.1, ocpus: 15, memoryInGBs: 240, gpus: 1}
  - {shape: BM.GPU.L40S.4, ocpus: 112, memoryInGBs: 1024, gpus: 4}
  - {shape: BM.GPU4.8, ocpus: 64, memoryInGBs: 2048, gpus: 8}
  - {shape: BM.GPU.H100.8, ocpus: 112, memoryInGBs: 2048, gpus: 8}
  - {shape: BM.GPU.MI300X.8, ocpus: 112, memoryInGBs: 2048, gpus: 8}

instanceConfigurations:
  - {id: arm, instanceDetails: {launchDetails: {shape: VM.Standard.A1.Flex, shapeConfig: {ocpus: 4, memoryInGBs: 32}}}}
  - {id: metal, instanceDetails: {launchDetails: {shape: BM.Standard.E4.128}}}
  - id: h100
    instanceDetails:
      launchDetails:
        shape: BM.GPU.H100.8
        metadata: {oke-initial-node-labels: oci-autoscaler/accelerator=H100}

instancePools:
  - {id: ocid1.instancepool.oc1.iad.arm, displayName: arm, instanceConfigurationId: arm}
  - {id: ocid1.instancepool.oc1.iad.h100, displayName: h100, instanceConfigurationId: h100}
  - id: ocid1.instancepool.oc1.iad.rdma
    displayName: rdma
    instanceConfigurationId: h100
    freeformTags: {cluster-autoscaler/node-template/resources/rdma: nvidia.com/mlnxnics=16}
  - id: ocid1.instancepool.oc1.iad.biren
    displayName: biren
    instanceConfigurationId: metal
    freeformTags: {cluster-autoscaler/node-template/gpu: "stack=biren,count=8"}

nodePools:
  - id: ocid1.nodepool.oc1.iad.cpu
    name: cpu
    nodeShape: VM.Standard.E5.Flex
    nodeShapeConfig: {ocpus: 8, memoryInGBs: 32}
  - id: ocid1.nodepool.oc1.iad.a10
    name: a10
    nodeShape: VM.GPU.A10.1
    initialNodeLabels: [{key: oci-autoscaler/accelerator, value: A10}]
    freeformTags: {cluster-autoscaler/node-template/gpu: discovery=true}
  - {id: ocid1.nodepool.oc1.iad.amd, name: amd, nodeShape: BM.GPU.MI300X.8}
  - id: ocid1.nodepool.oc1.iad.mig
    name: mig
    nodeShape: BM.GPU4.8
    freeformTags: {cluster-autoscaler/node-template/gpu: "stack=mig-mixed,profile=1g.5gb"}
  - id: ocid1.nodepool.oc1.iad.hami
    name: hami
    nodeShape: BM.GPU.L40S.4
    initialNodeLabels: [{key: oci-autoscaler/accelerator, value: L40S}]
    freeformTags: {cluster-autoscaler/node-template/gpu: stack=hami}
  - id: ocid1.nodepool.oc1.iad.fusion
    name: fusion
    nodeShape: VM.GPU3.1
    freeformTags: {cluster-autoscaler/node-template/gpu: stack=tensor-fusion}
