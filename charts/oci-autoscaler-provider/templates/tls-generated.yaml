{{- /* The provider makes these Secrets. Those that Helm made stay as they are, or it would delete them. */ -}}
{{- range $role := ternary (list "server" "client") list (not (empty (include "oci.makesCertificates" .))) -}}
{{- $suffix := printf "-%s-tls" $role -}}
{{- $secret := lookup "v1" "Secret" $.Release.Namespace (print (include "oci.name" $) $suffix) -}}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $secret) $.Release.Name }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "oci.metadata" (list $ $suffix) | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- toYaml $secret.data | nindent 2 }}
{{- end }}
{{- end }}
