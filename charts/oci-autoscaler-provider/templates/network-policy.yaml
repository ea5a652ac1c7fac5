{{- if and (eq .Values.layout "standalone") .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "oci.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "oci.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8086}{{ if include "oci.expander" $ }}, {port: 8088}{{ end }}]
      from:
        {{- toYaml .Values.networkPolicy.autoscaler | nindent 8 }}
    - ports: [{port: 8087}]
      {{- with .Values.networkPolicy.monitoring }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
