apiVersion: v2
name: oci-autoscaler-provider
description: Scales OCI instance pools and OKE node pools for Kubernetes' cluster-autoscaler
type: application
version: 0.1.0
appVersion: 0.1.0
# Sidecar containers are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
