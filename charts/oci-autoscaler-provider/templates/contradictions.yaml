{{- /* Renders nothing. It stops values that the schema allows one by one. */ -}}
{{- $v := .Values -}}
{{- if eq (toString $v.enabled) "false" -}}
  {{- fail "enabled=false works only as the condition of a dependency; add condition: oci-autoscaler-provider.enabled to the parent's Chart.yaml" -}}
{{- end -}}
{{- $pools := (include "oci.pools" . | fromJson).items -}}
{{- if not $v.image.repository -}}
  {{- fail "set image.repository; no image is published, so build and push one as docs/install.md says" -}}
{{- end -}}
{{- if not (or $pools $v.discovery $v.families) -}}
  {{- fail "there is nothing to scale; set pools, discovery or families" -}}
{{- end -}}
{{- range concat $pools (include "oci.asList" $v.discovery | fromJson).items -}}
  {{- if kindIs "string" . -}}
    {{- if not (regexMatch "(nodepool|instancepool)Tags *:" .) -}}
      {{- fail (printf "discovery: %q has neither nodepoolTags nor instancepoolTags" .) -}}
    {{- else if not (regexMatch "compartmentId *:|OCI_COMPARTMENT_ID|--compartment|--cloud-config" (toJson (list . $v.provider.extraEnv $v.provider.extraArgs))) -}}
      {{- fail (printf "discovery: %q has no compartmentId" .) -}}
    {{- end -}}
  {{- else if gt (int .min) (int .max) -}}
    {{- fail (printf "min is above max for %s" (.ocid | default .compartmentId)) -}}
  {{- end -}}
{{- end -}}
{{- $named := dict -}}
{{- range $pools -}}
  {{- if hasKey $named .ocid }}{{ fail (printf "pools names %s twice" .ocid) }}{{ end -}}
  {{- $_ := set $named .ocid true -}}
{{- end -}}

{{- $needsSecret := has $v.oci.auth (list "api-key" "security-token" "resource-principal") -}}
{{- if and $needsSecret (not $v.oci.secretName) -}}
  {{- fail (printf "oci.auth=%s needs oci.secretName" $v.oci.auth) -}}
{{- else if and $v.oci.secretName (not $needsSecret) -}}
  {{- fail (printf "oci.secretName is not used with oci.auth=%s" $v.oci.auth) -}}
{{- end -}}
{{- if and (has $v.oci.auth (list "workload-identity" "resource-principal")) (not $v.oci.region) -}}
  {{- fail (printf "oci.auth=%s needs oci.region" $v.oci.auth) -}}
{{- end -}}
{{- if not (or $v.serviceAccount.create $v.serviceAccount.name) -}}
  {{- fail "serviceAccount.create=false needs serviceAccount.name" -}}
{{- end -}}

{{- range append ($v.config.pools | default list) ($v.config.defaults | default dict) -}}
  {{- if and (eq (dig "gpu" "publish" false . | toString) "true") (not (and $v.patchNodes.enabled $v.patchNodes.hamiTotals)) -}}
    {{- fail "the GPU setting publish needs patchNodes.enabled and patchNodes.hamiTotals" -}}
  {{- end -}}
{{- end -}}

{{- if and (eq $v.layout "sidecar") $v.config.autoscalerArg -}}
  {{- fail "config.autoscalerArg is for the standalone layout; here the chart takes it from autoscaler.extraArgs" -}}
{{- end -}}

{{- if ne (eq $v.tls.source "existing") (not (empty $v.tls.existingSecret)) -}}
  {{- fail "tls.source=existing and tls.existingSecret go together" -}}
{{- end -}}
{{- if eq $v.layout "sidecar" -}}
  {{- if ne $v.tls.source "generated" -}}
    {{- fail "the sidecar layout uses no certificates; drop tls, or set layout=standalone" -}}
  {{- end -}}
  {{- if ne (has "priority" $v.autoscaler.expanders) (not (empty $v.autoscaler.priorities)) -}}
    {{- fail "autoscaler.priorities and the expander named priority go together" -}}
  {{- end -}}
  {{- if and (include "oci.expander" $) $v.autoscaler.priorities -}}
    {{- fail "with expander.enabled, autoscaler.priorities would only settle ties; give each pool a priority under config.pools instead" -}}
  {{- end -}}
  {{- range $v.autoscaler.extraArgs -}}
    {{- if and (include "oci.expander" $) (regexMatch "^--(grpc-expander-|balance-similar-node-groups)" .) -}}
      {{- fail (printf "autoscaler.extraArgs: with expander.enabled the chart sets %s" .) -}}
    {{- end -}}
    {{- if regexMatch "^--(cloud-provider|cloud-config|nodes|node-group-auto-discovery|scan-interval|expander|namespace|address|leader-elect[a-z-]*|status-config-map-name)(=|$)" . -}}
      {{- fail (printf "autoscaler.extraArgs: the chart sets %s, or has a value for it" .) -}}
    {{- end -}}
  {{- end -}}
{{- else if or $v.autoscaler.extraArgs $v.autoscaler.priorities -}}
  {{- fail "the standalone layout installs no autoscaler; give these settings to its own chart" -}}
{{- end -}}
