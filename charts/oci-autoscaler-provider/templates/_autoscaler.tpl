{{/* The autoscaler's minor version must be the cluster's. */}}
{{- define "oci.autoscalerTag" -}}
{{- $releases := dict "29" "v1.29.5" "30" "v1.30.7" "31" "v1.31.5" "32" "v1.32.7" "33" "v1.33.6" "34" "v1.34.5" "35" "v1.35.2" "36" "v1.36.1" -}}
{{- $minor := (semver .Capabilities.KubeVersion.Version).Minor | toString -}}
{{- .Values.autoscaler.image.tag | default (get $releases $minor) | required (printf "this chart knows no autoscaler for Kubernetes 1.%s; set autoscaler.image.tag" $minor) -}}
{{- end }}

{{- define "oci.autoscaler" -}}
{{- $v := .Values.autoscaler -}}
name: cluster-autoscaler
{{ include "oci.image" (list $v.image (include "oci.autoscalerTag" .)) }}
command: [./cluster-autoscaler]
args:
  - --cloud-provider=externalgrpc
  - --cloud-config=/etc/oci-autoscaler/externalgrpc.yaml
  - --namespace={{ .Release.Namespace }}
  - --address=:8085
  - --scan-interval={{ int $v.scanIntervalSeconds }}s
  # Outlasts the 10 s that a leader clings on, and then its provider's --autoscaler-timeout.
  - --leader-elect-lease-duration={{ add (int $v.scanIntervalSeconds) 25 }}s
  - --max-node-provision-time={{ $v.maxNodeProvisionTime }}
  - --expander={{ join "," $v.expanders }}
  - --balance-similar-node-groups={{ $v.balanceSimilarNodeGroups }}
  {{- range $v.balancingIgnoreLabels }}
  - {{ print "--balancing-ignore-label=" . | quote }}
  {{- end }}
  {{- range $v.extraArgs }}
  - {{ quote . }}
  {{- end }}
{{- with $v.extraEnv }}
env:
  {{- toYaml . | nindent 2 }}
{{- end }}
ports:
  - {name: autoscaler, containerPort: 8085}
livenessProbe:
  httpGet: {path: /health-check, port: 8085}
  timeoutSeconds: 5
resources:
  {{- toYaml $v.resources | nindent 2 }}
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - {name: config, mountPath: /etc/oci-autoscaler, readOnly: true}
{{- end }}
