apiVersion: v1
kind: Service
metadata:
  {{- include "oci.metadata" (list . "") | nindent 2 }}
spec:
  # A provider that cannot reach OCI has the most to tell, to Prometheus and to the autoscaler.
  publishNotReadyAddresses: true
  selector:
    {{- include "oci.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8087}
    {{- if eq .Values.layout "sidecar" }}
    - {name: autoscaler, port: 8085}
    {{- else }}
    - {name: grpc, port: 8086}
    {{- if include "oci.expander" $ }}
    - {name: expander, port: 8088}
    {{- end }}
    {{- end }}
