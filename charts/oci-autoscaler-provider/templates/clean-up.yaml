{{- /* After an uninstall, this takes the provider's marks off the Nodes. Its own role has gone by then. */ -}}
{{- $v := .Values -}}
{{- if and $v.rbac.create (or $v.patchNodes.enabled (include "oci.makesCertificates" .)) -}}
{{- $release := include "oci.name" . -}}
{{- $name := print $release "-clean-up" -}}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" -}}
{{- $metadata := dict "name" $name "annotations" $hook -}}
{{- $namespaced := merge (dict "namespace" .Release.Namespace) $metadata -}}
{{- $subjects := list (dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace) -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $namespaced }}
imagePullSecrets: {{ toJson $v.imagePullSecrets }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ toJson $metadata }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, delete]}
  {{- if include "oci.makesCertificates" . }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $release }}-server-tls, {{ $release }}-client-tls], verbs: [delete]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects: {{ toJson $subjects }}
---
apiVersion: batch/v1
kind: Job
metadata: {{ merge (dict "annotations" (dict "helm.sh/hook-weight" "1")) $namespaced | toJson }}
spec:
  backoffLimit: 1
  # Within Helm's five minutes.
  activeDeadlineSeconds: 270
  template:
    metadata:
      labels: {{ omit $v.podLabels "app.kubernetes.io/name" | toJson }}
    spec:
      serviceAccountName: {{ quote $name }}
      restartPolicy: Never
      securityContext: {{ toJson $v.podSecurityContext }}
      nodeSelector: {{ toJson $v.nodeSelector }}
      tolerations: {{ toJson $v.tolerations }}
      containers:
        - name: clean-up
          {{- include "oci.image" (list $v.image .Chart.AppVersion) | nindent 10 }}
          args:
            - clean-up
            - --in-cluster
            - --once-gone=app.kubernetes.io/name={{ .Chart.Name }},app.kubernetes.io/instance={{ .Release.Name }}
            {{- if include "oci.makesCertificates" . }}
            - --tls-secrets={{ .Release.Namespace }}/{{ $release }}
            {{- end }}
          resources: {{ toJson $v.provider.resources }}
          securityContext: {{ toJson $v.securityContext }}
{{- end }}
