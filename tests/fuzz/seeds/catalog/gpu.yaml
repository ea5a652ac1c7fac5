processors:
  GPU.H100: {architecture: arm64, vcpusPerOcpu: 1}
gpus:
  H100: {vendor: nvidia, product: X, memoryMiB: 81559, labels: {a: b}, mig: {1g.10gb: 7}}
prices:
  GPU.H100: {ocpu: 0.03, gb: 0.1, gpu: 10}
