package versioned

import (
	"context"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/autoscaler/cluster-autoscaler/apis/capacitybuffer/autoscaling.x-k8s.io/v1beta1"
	"k8s.io/client-go/rest"
)

type Interface interface {
	AutoscalingV1beta1() Interface
	CapacityBuffers(namespace string) Interface
	UpdateStatus(context.Context, *v1beta1.CapacityBuffer, meta.UpdateOptions) (*v1beta1.CapacityBuffer, error)
}

func NewForConfig(*rest.Config) (Interface, error) { panic("capacity buffers are off") }
