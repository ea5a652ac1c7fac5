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
  - --config=/etc/oci-autoscaler/config.yaml
  - --metrics-address=:8087
  - --shutdown-grace={{ int $v.provider.shutdownGraceSeconds }}s
  {{- if $sidecar }}
  - --address=127.0.0.1:8086
  # Over before another replica can lead.
  - --autoscaler-timeout={{ add (int $v.autoscaler.scanIntervalSeconds) 10 }}s
  {{- else }}
  - --address=:8086
  - --cert=/etc/oci-autoscaler-tls/tls.crt
  - --key-cert=/etc/oci-autoscaler-tls/tls.key
  - --ca-cert=/etc/oci-autoscaler-tls/ca.crt
  {{- end }}
  {{- if $v.catalog }}
  - --catalog=/etc/oci-autoscaler/catalog.yaml
  {{- end }}
  {{- if $v.patchNodes.enabled }}
  - --in-cluster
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
  {{- with $v.provider.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  - {name: metrics, containerPort: 8087}
  {{- if not $sidecar }}
  - {name: grpc, containerPort: 8086}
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
  - {name: tls, mountPath: /etc/oci-autoscaler-tls, readOnly: true}
  {{- end }}
  {{- with $v.provider.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
