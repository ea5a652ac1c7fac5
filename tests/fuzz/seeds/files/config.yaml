nodes: ["0:3:ocid1.nodepool.oc1.iad.a"]
defaults: &d {labels: {a: b}, taints: ["a=b:NoSchedule"], options: {scaleDownUnneededTime: 1m}}
pools:
  - {name: gpu, resources: {hugepages-2Mi: 1Gi}, allocatable: {cpu: 1500m}, gpu: {stack: mps, replicas: 4}}
