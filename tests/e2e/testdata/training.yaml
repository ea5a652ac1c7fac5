# A machine boots for long enough that a failed launch is known before it has a Node.
settings: {bootTime: 20s, terminateTime: 500ms}

shapes:
  - {shape: BM.GPU.H100.8, ocpus: 112, memoryInGBs: 2048, gpus: 8}
  - {shape: BM.GPU.GB200.4, ocpus: 144, memoryInGBs: 960, gpus: 4}
