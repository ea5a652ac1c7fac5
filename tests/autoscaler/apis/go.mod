// Stands in for a module that not every proxy serves. The core needs it only for capacity buffers,
// which stay off, so these packages declare just enough for the core to compile.
module k8s.io/autoscaler/cluster-autoscaler/apis

go 1.26.0
