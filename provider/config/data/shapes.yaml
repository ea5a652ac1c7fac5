# What ListShapes does not say. A key is a shape's name, or its series: the name without its first
# and last parts. Any other shape is amd64 with two vCPUs an OCPU, unless ListShapes calls its
# processor Ampere or Grace.
source: Oracle's "Compute Shapes"
date: 2026-11-02

processors:
  Standard.A1: {architecture: arm64, vcpusPerOcpu: 1}
  Standard.A2: {architecture: arm64, vcpusPerOcpu: 2}
  Standard.A4: {architecture: arm64, vcpusPerOcpu: 2}
  Standard.A4.Ax: {architecture: arm64, vcpusPerOcpu: 2}
  Standard.Ampere: {architecture: arm64, vcpusPerOcpu: 1}
  Standard.AMD: {architecture: amd64, vcpusPerOcpu: 2}
  Standard.Intel: {architecture: amd64, vcpusPerOcpu: 2}
  Standard.x86: {architecture: amd64, vcpusPerOcpu: 2}
  GPU.GB200: {architecture: arm64, vcpusPerOcpu: 1}
  GPU.GB200-v2: {architecture: arm64, vcpusPerOcpu: 1}
  GPU.GB200-v3: {architecture: arm64, vcpusPerOcpu: 1}
  GPU.GB300: {architecture: arm64, vcpusPerOcpu: 1}

gpuShapes:
  GPU2: P100
  GPU3: V100
  GPU4: A100-40GB
  GPU.B4: A100-40GB
  GPU.A10: A10
  GPU.A100-v2: A100-80GB
  GPU.A100.40G: A100-40GB
  GPU.A100.80G: A100-80GB
  GPU.L40S: L40S
  GPU.L40S-NC: L40S
  GPU.H100: H100
  GPU.H200: H200
  GPU.B200: B200
  GPU.B300: B300
  GPU.GB200: GB200
  GPU.GB200-v2: GB200
  GPU.GB200-v3: GB200
  GPU.GB300: GB300
  GPU.RTXPRO: RTXPRO
  GPU.MI300X: MI300X
  GPU.MI355X: MI355X
  GPU.MI355X-v1: MI355X

# A node's nvidia.com/rdma-vf, as Oracle's oci-hpc-oke sets up NVIDIA's network operator.
rdmaVfs:
  BM.GPU4.8: 16
  BM.GPU.B4.8: 16
  BM.GPU.A100-v2.8: 16
  BM.GPU.H100.8: 16
  BM.GPU.H200.8: 8
  BM.GPU.B200.8: 8
  BM.GPU.B300.8: 16
  BM.GPU.MI300X.8: 8
  BM.GPU.MI355X-v1.8: 8
