{{/* Empty unless the provider serves its expander. */}}
{{- define "oci.expander" -}}
{{- $v := .Values.autoscaler -}}
{{- $chosen := or $v.expanders $v.priorities (regexMatch "\"--(grpc-expander-|balance-similar-node-groups)" (toJson $v.extraArgs)) -}}
{{- $choice := toString .Values.expander.enabled -}}
{{- if or (eq $choice "true") (and (eq $choice "auto") (not $chosen)) }}true{{ end -}}
{{- end }}

{{/* Empty unless the provider makes its own certificates. */}}
{{- define "oci.makesCertificates" -}}
{{- if and (eq .Values.layout "standalone") (eq .Values.tls.source "generated") }}true{{ end -}}
{{- end }}

{{/* Empty unless ProvisioningRequests are served. With its flag alone, the autoscaler would never start. */}}
{{- define "oci.servesRequests" -}}
{{- if or (.Values.provisioningRequests).enabled (regexMatch "\"--enable-provisioning-requests(=true)?\"" (toJson .Values.autoscaler.extraArgs)) }}true{{ end -}}
{{- end }}

{{/* Empty unless the provider itself calls the API server. */}}
{{- define "oci.usesKubernetes" -}}
{{- if or .Values.patchNodes.enabled .Values.learnTemplates .Values.recordEvents .Values.dra.enabled (include "oci.servesRequests" .) (include "oci.makesCertificates" .) }}true{{ end -}}
{{- end }}

{{/* Empty unless the autoscaler reaches the provider through a socket. */}}
{{- define "oci.socket" -}}
{{- if eq .Values.layout "sidecar" -}}
{{- $choice := toString .Values.unixSocket -}}
{{- if or (eq $choice "true") (and (eq $choice "auto") (regexMatch "^v?1\\.3[3-6]\\." (include "oci.autoscalerTag" .))) -}}
unix:///etc/oci-socket/grpc
{{- end -}}
{{- end -}}
{{- end }}

{{/* The flags that the provider and its commands share, with spaces between. */}}
{{- define "oci.providerFlags" -}}
{{- $v := .Values -}}
--config=/etc/oci-autoscaler/config.yaml
{{- if $v.catalog }} --catalog=/etc/oci-autoscaler/catalog.yaml{{ end }}
{{- if include "oci.usesKubernetes" . }} --in-cluster
  {{- if not $v.patchNodes.enabled }} --patch-nodes=false{{ end }}
  {{- if not $v.recordEvents }} --record-events=false{{ end }}
  {{- if $v.learnTemplates }} --templates-config-map={{ .Release.Namespace }}/{{ include "oci.name" . }}-templates
  {{- else }} --learn-templates=false{{ end }}
{{- end }}
{{- if and $v.dra.enabled $v.rbac.create }} --stand-in-owner={{ include "oci.name" . }}{{ end }}
{{- if include "oci.servesRequests" . }} --provisioning-requests{{ end }}
{{- if not $v.splitOutdated }} --split-outdated=false{{ end }}
{{- if not $v.checkLimits }} --check-limits=false{{ end }}
{{- if and (include "oci.expander" $) (eq $v.layout "sidecar") }} --expander-address=127.0.0.1:8088 --expander-self-signed
  {{- ""}} --expander-cert=/etc/oci-autoscaler-expander/tls.crt --expander-key=/etc/oci-autoscaler-expander/tls.key
{{- else if include "oci.expander" $ }} --expander-address=:8088
  {{- ""}} --expander-cert=/etc/oci-autoscaler-tls/tls.crt --expander-key=/etc/oci-autoscaler-tls/tls.key
{{- end }}
{{- range $v.startupTaints }} --startup-taint={{ . }}{{ end }}
{{- end }}

{{/* The provider's container, in either layout. */}}
{{- define "oci.provider" -}}
{{- $v := .Values -}}
{{- $sidecar := eq $v.layout "sidecar" -}}
name: provider
{{ include "oci.image" (list $v.image .Chart.AppVersion) }}
{{- if $sidecar }}
# This makes it a sidecar, which starts before the autoscaler and stops after it.
restartPolicy: Always
{{- end }}
args:
  {{- range include "oci.providerFlags" . | splitList " " }}
  - {{ . }}
  {{- end }}
  - --metrics-address=:8087
  - --shutdown-grace={{ int $v.provider.shutdownGraceSeconds }}s
  {{- if $sidecar }}
  - --address={{ include "oci.socket" . | default "127.0.0.1:8086" }}
  # Over before another replica can lead.
  - --autoscaler-timeout={{ add (int $v.autoscaler.scanIntervalSeconds) 10 }}s
  {{- else }}
  - --address=:8086
  - --cert=/etc/oci-autoscaler-tls/tls.crt
  - --key-cert=/etc/oci-autoscaler-tls/tls.key
  - --ca-cert=/etc/oci-autoscaler-tls/ca.crt
  {{- if include "oci.makesCertificates" . }}
  - --tls-secrets={{ .Release.Namespace }}/{{ include "oci.name" . }}
  {{- end }}
  {{- end }}
  {{- range $v.provider.extraArgs }}
  - {{ quote . }}
  {{- end }}
# As variables, so that `kubectl exec … check` signs in the same way.
env:
  - {name: OCI_CLI_AUTH, value: {{ $v.oci.auth }}}
  {{- with $v.oci.region }}
  - {name: OCI_REGION, value: {{ quote . }}}
  {{- end }}
  {{- if has $v.oci.auth (list "api-key" "security-token") }}
  - {name: OCI_CONFIG_FILE, value: /etc/oci/config}
  - {name: OCI_CLI_PROFILE, value: {{ quote $v.oci.profile }}}
  {{- else if ne $v.oci.auth "instance-principal" }}
  - {name: OCI_RESOURCE_PRINCIPAL_VERSION, value: "2.2"}
  - {name: OCI_RESOURCE_PRINCIPAL_REGION, value: {{ quote $v.oci.region }}}
  {{- end }}
  {{- if eq $v.oci.auth "resource-principal" }}
  - {name: OCI_RESOURCE_PRINCIPAL_RPST, value: /etc/oci/rpst}
  - {name: OCI_RESOURCE_PRINCIPAL_PRIVATE_PEM, value: /etc/oci/private.pem}
  {{- end }}
  {{- if $sidecar }}
  - {name: AUTOSCALER_VERSION, value: {{ include "oci.autoscalerTag" . | quote }}}
  {{- end }}
  {{- if $v.recordEvents }}
  - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
  - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
  {{- end }}
  {{- with $v.provider.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  - {name: metrics, containerPort: 8087}
  {{- if not $sidecar }}
  - {name: grpc, containerPort: 8086}
  {{- if include "oci.expander" $ }}
  - {name: expander, containerPort: 8088}
  {{- end }}
  {{- end }}
startupProbe:
  httpGet: {path: /healthz, port: 8087}
  periodSeconds: 1
  failureThreshold: 120
livenessProbe:
  httpGet: {path: /healthz, port: 8087}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: 8087}
  periodSeconds: 5
  timeoutSeconds: 5
resources:
  {{- toYaml $v.provider.resources | nindent 2 }}
securityContext:
  {{- toYaml $v.securityContext | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - {name: config, mountPath: /etc/oci-autoscaler, readOnly: true}
  {{- if $v.oci.secretName }}
  - {name: credentials, mountPath: /etc/oci, readOnly: true}
  {{- end }}
  {{- if not $sidecar }}
  - {name: tls, mountPath: /etc/oci-autoscaler-tls, readOnly: {{ empty (include "oci.makesCertificates" .) }}}
  {{- else if include "oci.expander" $ }}
  - {name: expander, mountPath: /etc/oci-autoscaler-expander}
  {{- end }}
  {{- if include "oci.socket" . }}
  - {name: socket, mountPath: /etc/oci-socket}
  {{- end }}
  {{- with $v.provider.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
