# USD per hour, on demand. Keys are as in shapes.yaml. A GPU's rate covers the CPUs and memory.
source: Oracle's public price list, pay as you go, past any free tier
date: 2026-11-02

preemptibleFactor: 0.5
# For a month, not an hour: storage, and the ten performance units of a balanced volume.
bootVolumePerGbMonth: 0.0425
# What a pod's requests are worth: E4.Flex's rates, and an A10's.
podPrices: {vcpu: 0.0125, gb: 0.0015, gpu: 2}

prices:
  Standard.E2: {ocpu: 0.03}
  Standard.E3: {ocpu: 0.025, gb: 0.0015}
  Standard.E4: {ocpu: 0.025, gb: 0.0015}
  Standard.E5: {ocpu: 0.03, gb: 0.002}
  Standard.E6: {ocpu: 0.03, gb: 0.002}
  Standard.E6.Ax: {ocpu: 0.0138, gb: 0.0108}
  Standard1: {ocpu: 0.0638}
  Standard2: {ocpu: 0.0638}
  Standard3: {ocpu: 0.04, gb: 0.0015}
  Standard4.Ax: {ocpu: 0.0119, gb: 0.0114}
  Optimized3: {ocpu: 0.054, gb: 0.0015}
  Standard.A1: {ocpu: 0.01, gb: 0.0015}
  Standard.A2: {ocpu: 0.014, gb: 0.002}
  Standard.A4: {ocpu: 0.0138, gb: 0.0027}
  Standard.A4.Ax: {ocpu: 0.019, gb: 0.0084}
  DenseIO2: {ocpu: 0.1275}
  DenseIO.E4: {ocpu: 0.025, gb: 0.0015, nvmeTb: 0.0612}
  DenseIO.E5: {ocpu: 0.03, gb: 0.002, nvmeTb: 0.0612}
  HPC2: {ocpu: 0.075}
  HPC.E5: {ocpu: 0.044}
  GPU2: {gpu: 1.275}
  GPU3: {gpu: 2.95}
  GPU4: {gpu: 3.05}
  GPU.A10: {gpu: 2}
  GPU.A100-v2: {gpu: 4}
  GPU.L40S: {gpu: 3.5}
  GPU.H100: {gpu: 10}
  GPU.H200: {gpu: 10}
  GPU.B200: {gpu: 14}
  GPU.B300: {gpu: 15}
  GPU.GB200: {gpu: 16}
  GPU.GB300: {gpu: 18}
  GPU.MI300X: {gpu: 6}
  GPU.MI355X: {gpu: 8.6}
  # OCI chooses a Generic shape's hardware. These are the highest rates of E3 to E6, Standard3, A1 and A2.
  Standard.AMD: {ocpu: 0.03, gb: 0.002}
  Standard.Intel: {ocpu: 0.04, gb: 0.0015}
  Standard.x86: {ocpu: 0.04, gb: 0.002}
  Standard.Ampere: {ocpu: 0.014, gb: 0.002}
  # These two are from other people's copies of the list.
  GPU.L40S-NC: {gpu: 3.5}
  GPU.RTXPRO: {gpu: 4.5}

# Shapes of shapes.yaml that have no rate, and why.
unpriced:
  GPU.B4: no published rate was found
  GPU.A100.40G: no published rate was found
  GPU.A100.80G: no published rate was found
  GPU.GB200-v2: a rate was found only for BM.GPU.GB200.4
  GPU.GB200-v3: a rate was found only for BM.GPU.GB200.4
  GPU.MI355X-v1: a rate was found only for BM.GPU.MI355X.8
