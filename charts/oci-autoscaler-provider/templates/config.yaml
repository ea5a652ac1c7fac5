{{- $config := deepCopy .Values.config -}}
{{- $nodes := list -}}
{{- range (include "oci.pools" . | fromJson).items -}}
  {{- $nodes = append $nodes (printf "%d:%d:%s" (int .min) (int .max) .ocid) -}}
{{- end -}}
{{- $specs := list -}}
{{- range (include "oci.asList" .Values.discovery | fromJson).items -}}
  {{- if kindIs "string" . -}}
    {{- $specs = append $specs . -}}
  {{- else -}}
    {{- $tags := list -}}
    {{- range $key, $value := .tags }}{{ $tags = append $tags (print $key "=" (toString $value)) }}{{ end -}}
    {{- $kind := ternary "instancepoolTags" (printf "clusterId:%s,nodepoolTags" .clusterId) (empty .clusterId) -}}
    {{- $specs = append $specs (printf "compartmentId:%s,%s:%s,min:%d,max:%d" .compartmentId $kind (join "&" $tags) (int .min) (int .max)) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $config "nodes" $nodes -}}
{{- $_ = set $config "nodeGroupAutoDiscovery" $specs -}}
{{- with .Values.families }}{{ $_ = set $config "families" . }}{{ end -}}
{{- with .Values.limits }}{{ $_ = set $config "limits" . }}{{ end -}}
{{- with .Values.moveBack }}{{ $_ = set $config "moveBack" . }}{{ end -}}
{{- if eq .Values.layout "sidecar" -}}
  {{- $arguments := concat (include "oci.localDelay" . | empty | ternary list (list "--scale-down-delay-type-local")) (.Values.autoscaler.extraArgs | default list) -}}
  {{- /* These never drain a kube-system pod that has no disruption budget. */ -}}
  {{- if and (include "oci.replaces" .) (regexMatch "^v?1\\.(29|3[0-2])\\." (include "oci.autoscalerTag" .)) -}}
    {{- $arguments = append $arguments "--blocking-system-pod-distruption-timeout=8760h" -}}
  {{- end -}}
  {{- with $arguments }}{{ $_ = set $config "autoscalerArg" . }}{{ end -}}
{{- end -}}
{{- $_ = set $config "paused" .Values.paused -}}
{{- with (include "oci.priorityPatterns" . | fromJson).items }}{{ $_ = set $config "priorityPattern" . }}{{ end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "oci.metadata" (list . "") | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $config | nindent 4 }}
  {{- with .Values.catalog }}
  catalog.yaml: |
    {{- toYaml . | nindent 4 }}
  {{- end }}
  # The autoscaler's --cloud-config.
  externalgrpc.yaml: |
    {{- if eq .Values.layout "sidecar" }}
    address: {{ include "oci.socket" . | default "127.0.0.1:8086" }}
    {{- else }}
    address: {{ include "oci.host" . }}:8086
    cert: /etc/oci-autoscaler-tls/tls.crt
    key: /etc/oci-autoscaler-tls/tls.key
    cacert: /etc/oci-autoscaler-tls/ca.crt
    {{- end }}
{{- with .Values.autoscaler.priorities }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  # The autoscaler looks for this name.
  name: cluster-autoscaler-priority-expander
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "oci.labels" $ | nindent 4 }}
data:
  priorities: |
    {{- range $priority, $patterns := . }}
    {{ $priority }}: {{ toJson $patterns }}
    {{- end }}
{{- end }}
