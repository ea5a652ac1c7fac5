package externalversions

import (
	"reflect"
	"time"

	listers "k8s.io/autoscaler/cluster-autoscaler/apis/capacitybuffer/client/listers/autoscaling.x-k8s.io/v1beta1"
	"k8s.io/client-go/tools/cache"
)

type Factory interface {
	Autoscaling() Factory
	V1beta1() Factory
	CapacityBuffers() Factory
	Informer() cache.SharedIndexInformer
	Lister() listers.CapacityBufferLister
	Start(stop <-chan struct{})
	WaitForCacheSync(stop <-chan struct{}) map[reflect.Type]bool
}

func NewSharedInformerFactory(any, time.Duration) Factory { panic("capacity buffers are off") }
