{{- if and (eq .Values.layout "standalone") (eq .Values.tls.source "generated") -}}
{{- $name := include "oci.name" . -}}
{{- $data := dict -}}
{{- range $role := list "server" "client" -}}
  {{- with lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s-tls" $name $role) -}}
    {{- $_ := set $data $role .data -}}
  {{- end -}}
{{- end -}}
{{- /* The CA's key is not kept, so if either Secret is missing both are made anew. */ -}}
{{- if ne (len $data) 2 -}}
  {{- $ca := genCA (print $name "-ca") 3650 -}}
  {{- range $role, $hosts := dict "server" (list (include "oci.host" .)) "client" list -}}
    {{- $signed := genSignedCert $role nil $hosts 3650 $ca -}}
    {{- $_ := set $data $role (dict "tls.crt" (b64enc $signed.Cert) "tls.key" (b64enc $signed.Key) "ca.crt" (b64enc $ca.Cert)) -}}
  {{- end -}}
{{- end -}}
{{- range $role, $files := $data }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "oci.metadata" (list $ (printf "-%s-tls" $role)) | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
{{- end }}
