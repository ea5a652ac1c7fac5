{{/* The autoscaler's minor version must be the cluster's. */}}
{{- define "oci.autoscalerTag" -}}
{{- $releases := dict "29" "v1.29.5" "30" "v1.30.7" "31" "v1.31.5" "32" "v1.32.7" "33" "v1.33.6" "34" "v1.34.5" "35" "v1.35.2" "36" "v1.36.1" "37" "v1.37.0" -}}
{{- $minor := (semver .Capabilities.KubeVersion.Version).Minor | toString -}}
{{- .Values.autoscaler.image.tag | default (get $releases $minor) | required (printf "this chart knows no autoscaler for Kubernetes 1.%s; set autoscaler.image.tag" $minor) -}}
{{- end }}

{{/* Empty unless nodes are replaced, by an autoscaler that has the flag for it. */}}
{{- define "oci.localDelay" -}}
{{- if and (include "oci.replaces" .) (not (regexMatch "^v?1\\.29\\." (include "oci.autoscalerTag" .))) }}true{{ end -}}
{{- end }}

{{/* Empty unless some nodes may be replaced. */}}
{{- define "oci.replaces" -}}
{{- $replaces := not (empty .Values.moveBack) -}}
{{- range concat (.Values.families | default list) (.Values.config.pools | default list) (list (.Values.config.defaults | default dict)) -}}
  {{- $replaces = or $replaces (kindIs "map" .replace) (eq (toString .replace) "true") -}}
{{- end -}}
{{- if $replaces }}true{{ end -}}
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
  {{- $balance := toString $v.balanceSimilarNodeGroups }}
  {{- if include "oci.expander" $ }}
  # The autoscaler passes over an expander that fails, and would then pick at random.
  - --expander={{ concat (list "grpc") $v.expanders (list "least-waste") | uniq | join "," }}
  - --grpc-expander-url=127.0.0.1:8088
  - --grpc-expander-cert=/etc/oci-autoscaler-expander/tls.crt
  # Balancing would spread the nodes onto pools that the expander turned down, so it must be asked for.
  {{- $asked := and (eq $balance "true") (eq (toString $.Values.expander.enabled) "auto") }}
  - --balance-similar-node-groups={{ or $asked (and (ne $balance "false") (not (empty $v.balancingLabels))) }}
  {{- else }}
  - --expander={{ join "," $v.expanders | default "least-waste" }}
  - --balance-similar-node-groups={{ ne $balance "false" }}
  {{- end }}
  {{- range $v.balancingLabels }}
  - {{ print "--balancing-label=" . | quote }}
  {{- else }}
  {{- range $v.balancingIgnoreLabels }}
  - {{ print "--balancing-ignore-label=" . | quote }}
  {{- end }}
  {{- if $.Values.dra.enabled }}
  - --balancing-ignore-label=oci-autoscaler.node-restriction.kubernetes.io/stand-in
  {{- end }}
  {{- end }}
  {{- /* The first are those that the provider knows by itself. */}}
  {{- range concat (list "cni.istio.io/not-ready" "kubeip.com/not-ready" "node.cilium.io/agent-not-ready" "node.cluster.x-k8s.io/uninitialized") .Values.startupTaints | uniq }}
  - --startup-taint={{ . }}
  {{- end }}
  {{- if include "oci.localDelay" . }}
  # Otherwise the growth of any pool holds up every replacement for ten minutes.
  - --scale-down-delay-type-local
  {{- end }}
  {{- $version := regexFind "1\\.\\d+\\." (toString $v.image.tag) | default (printf "1.%d." (semver .Capabilities.KubeVersion.Version).Minor) }}
  {{- if and .Values.dra.enabled (eq $version "1.34.") (ge (semver .Capabilities.KubeVersion.Version).Minor 34) }}
  # Later releases always have it on, and earlier ones would wait for an API that is not served.
  - --enable-dynamic-resource-allocation
  {{- end }}
  {{- if eq $version "1.37." }}
  # It crashes now and then when it tries a pod with a volume on several nodes at once.
  - --predicate-parallelism=1
  {{- end }}
  {{- if or .Values.splitOutdated .Values.families .Values.dra.enabled }}
  # The provider has it drop a misleading copy of a node, but not one from before its own restart.
  - --node-info-cache-expire-time=1ms
  {{- end }}
  {{- if include "oci.servesRequests" . }}
  - --enable-provisioning-requests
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
  {{- if include "oci.socket" . }}
  - {name: socket, mountPath: /etc/oci-socket}
  {{- end }}
  {{- if include "oci.expander" $ }}
  - {name: expander, mountPath: /etc/oci-autoscaler-expander, readOnly: true}
  {{- end }}
{{- end }}
