{{- $v := .Values.monitoring -}}
{{- $metadata := include "oci.metadata" (list . "") | fromYaml | merge (dict "labels" (deepCopy $v.labels)) -}}
{{- if $v.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "oci.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
    {{- if eq .Values.layout "sidecar" }}
    - port: autoscaler
    {{- end }}
{{- end }}
{{- if $v.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- if $v.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "oci.metadata" (list . "-dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  oci-autoscaler-provider.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
