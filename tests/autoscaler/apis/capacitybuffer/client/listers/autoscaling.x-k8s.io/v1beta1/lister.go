package v1beta1

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/autoscaler/cluster-autoscaler/apis/capacitybuffer/autoscaling.x-k8s.io/v1beta1"
)

type CapacityBufferLister interface {
	CapacityBuffers(namespace string) CapacityBufferLister
	List(labels.Selector) ([]*v1beta1.CapacityBuffer, error)
}
