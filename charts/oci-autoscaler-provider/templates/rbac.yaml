{{- $v := .Values -}}
{{- $sidecar := eq $v.layout "sidecar" -}}
{{- $name := include "oci.name" . -}}
{{- if and $v.rbac.create (or $sidecar (include "oci.usesKubernetes" .)) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "oci.labels" . | nindent 4 }}
rules:
  {{- if include "oci.usesKubernetes" . }}
  # The provider.
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch{{ if $v.patchNodes.enabled }}, patch{{ end }}]}
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  {{- end }}
  {{- if $v.recordEvents }}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- end }}
  {{- if $v.dra.enabled }}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch, create, delete]}
  # This role owns the stand-ins, so that they go with the release.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [{{ quote $name }}], verbs: [get]}
  {{- end }}
  {{- if include "oci.servesRequests" . }}
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [list, watch, create, delete]}
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/status], verbs: [patch]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [get]}
  {{- end }}
  {{- if and $v.patchNodes.enabled $v.patchNodes.hamiTotals }}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  {{- end }}
  {{- if $sidecar }}
  # The autoscaler taints and drains nodes, and watches all that the scheduler does.
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, services]
    verbs: [get, list, watch]
  - {apiGroups: [apps], resources: [daemonsets, replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaims, resourceslices]
    verbs: [list, watch]
  {{- if include "oci.servesRequests" . }}
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/status], verbs: [update]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [list, watch]}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "oci.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "oci.serviceAccount" . | quote }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
{{- if and $v.rbac.create (or $sidecar $v.learnTemplates (include "oci.makesCertificates" .)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "oci.metadata" (list . "") | nindent 2 }}
rules:
  {{- if $v.learnTemplates }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ print $name "-templates" | quote }}], verbs: [get, create, patch]}
  {{- end }}
  {{- if include "oci.makesCertificates" . }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-server-tls, {{ $name }}-client-tls], verbs: [get, create, patch]}
  {{- end }}
  {{- if $sidecar }}
  # RBAC cannot limit creation to a name.
  - {apiGroups: [""], resources: [configmaps], verbs: [create{{ if $v.autoscaler.priorities }}, list, watch{{ end }}]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [get, update, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [cluster-autoscaler], verbs: [get, update]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "oci.metadata" (list . "") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "oci.serviceAccount" . | quote }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
