{{/* Short enough for every suffix that the chart adds. */}}
{{- define "oci.name" -}}
{{- $joined := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- .Values.fullnameOverride | default $joined | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "oci.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "oci.name" .) -}}
{{- end }}

{{- define "oci.host" -}}
{{ include "oci.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "oci.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "oci.labels" -}}
{{ include "oci.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of a namespaced object. Takes the root context and a suffix for the name. */}}
{{- define "oci.metadata" -}}
{{- $root := first . -}}
name: {{ print (include "oci.name" $root) (last .) | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "oci.labels" $root | nindent 2 }}
{{- end }}

{{/* Takes the image's values and the default tag. */}}
{{- define "oci.image" -}}
{{- $image := first . -}}
image: {{ print $image.repository ":" ($image.tag | default (last .)) (ternary "@" "" (not (empty $image.digest))) $image.digest | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}
