package v1beta1

import (
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type LocalObjectRef struct{ Name string }

type CapacityBuffer struct {
	meta.TypeMeta
	meta.ObjectMeta
	Spec, Status struct {
		PodTemplateRef, ScalableRef *LocalObjectRef
		PodTemplateGeneration       *int64
		ProvisioningStrategy        *string
		Replicas                    *int32
		Conditions                  []meta.Condition
	}
}

func (*CapacityBuffer) DeepCopy() *CapacityBuffer      { panic("capacity buffers are off") }
func (*CapacityBuffer) DeepCopyObject() runtime.Object { panic("capacity buffers are off") }
