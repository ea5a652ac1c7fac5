# One base pool over three domains, and a pool of GPU machines.
settings: {bootTime: 5s, terminateTime: 1s}

shapes:
  - {shape: VM.Standard.E4.Flex, isFlexible: true, ocpus: 1, memoryInGBs: 16}
  - {shape: VM.Standard.E5.Flex, isFlexible: true, ocpus: 1, memoryInGBs: 12}
  - {shape: VM.Standard.A1.Flex, isFlexible: true, ocpus: 1, memoryInGBs: 6}
  - {shape: VM.GPU.A10.1, ocpus: 15, memoryInGBs: 240, gpus: 1, gpuDescription: NVIDIA A10}

images:
  - {id: ocid1.image.oc1.iad.x86, displayName: Oracle-Linux-8.10-2024.09.30-0-OKE-1.31.1-748}
  - {id: ocid1.image.oc1.iad.arm, displayName: Oracle-Linux-8.10-aarch64-2024.09.30-0-OKE-1.31.1-748}

nodePools:
  - id: ocid1.nodepool.oc1.iad.base
    name: base
    kubernetesVersion: v1.31.1
    nodeShape: VM.Standard.E4.Flex
    nodeShapeConfig: {ocpus: 8, memoryInGBs: 64}
    nodeSourceDetails: {sourceType: IMAGE, imageId: ocid1.image.oc1.iad.x86}
    nodeConfigDetails:
      placementConfigs:
        - {availabilityDomain: "Uocm:US-ASHBURN-AD-1", subnetId: ocid1.subnet.oc1.iad.sim}
        - {availabilityDomain: "Uocm:US-ASHBURN-AD-2", subnetId: ocid1.subnet.oc1.iad.sim}
        - {availabilityDomain: "Uocm:US-ASHBURN-AD-3", subnetId: ocid1.subnet.oc1.iad.sim}
  - id: ocid1.nodepool.oc1.iad.gpu
    name: gpu
    kubernetesVersion: v1.31.1
    nodeShape: VM.GPU.A10.1
    initialNodeLabels: [{key: oci-autoscaler/accelerator, value: A10}]
