{{- $v := .Values -}}
{{- $sidecar := eq $v.layout "sidecar" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "oci.metadata" (list . "") | nindent 2 }}
spec:
  {{- if $sidecar }}
  replicas: {{ int $v.autoscaler.replicas }}
  strategy:
    type: RollingUpdate
    # Without a surge, an upgrade needs no spare room.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- else }}
  # What the provider owes OCI is in its memory, so two must never share an autoscaler.
  replicas: 1
  strategy:
    type: Recreate
  {{- end }}
  selector:
    matchLabels:
      {{- include "oci.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "oci.labels" . | fromYaml) $v.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- /* Only settings that the provider does not reload restart the pod. */}}
        {{- $fixed := concat (list (omit $v.config "defaults" "pools" "checkCapacity" "maxFamilyMembers") $v.catalog) ($v.moveBack | default list) | toJson | sha256sum }}
        {{- /* Its own nodes must be replaced too, which is safe while another replica can lead. */}}
        {{- $movable := and (include "oci.replaces" .) $sidecar $v.podDisruptionBudget.enabled (gt (int $v.autoscaler.replicas) 1) }}
        {{- merge (deepCopy $v.podAnnotations) (dict "checksum/settings" $fixed "cluster-autoscaler.kubernetes.io/safe-to-evict" (ternary "true" "false" (not (not $movable)))) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "oci.serviceAccount" . | quote }}
      automountServiceAccountToken: {{ or $sidecar (not (empty (include "oci.usesKubernetes" .))) (eq $v.oci.auth "workload-identity") }}
      terminationGracePeriodSeconds: {{ add (int $v.provider.shutdownGraceSeconds) 20 }}
      securityContext:
        {{- toYaml $v.podSecurityContext | nindent 8 }}
      {{- range $key := list "priorityClassName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $v $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and $sidecar (not $v.affinity) }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "oci.selector" . | nindent 20 }}
      {{- end }}
      {{- if $sidecar }}
      initContainers:
        - {{ include "oci.provider" . | indent 10 | trim }}
      containers:
        - {{ include "oci.autoscaler" . | indent 10 | trim }}
      {{- else }}
      containers:
        - {{ include "oci.provider" . | indent 10 | trim }}
      {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "oci.name" . | quote }}}
        {{- with $v.oci.secretName }}
        - name: credentials
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if include "oci.makesCertificates" . }}
        # The provider copies its certificates here from their Secret.
        - name: tls
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        {{- else if not $sidecar }}
        - name: tls
          secret: {secretName: {{ $v.tls.existingSecret | default (print (include "oci.name" .) "-server-tls") | quote }}}
        {{- else if include "oci.expander" $ }}
        # The provider makes the certificate here, and it lasts as long as the pod.
        - name: expander
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        {{- end }}
        {{- if include "oci.socket" . }}
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        {{- end }}
        {{- with $v.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
