{{- if and (eq .Values.layout "standalone") (eq .Values.tls.source "cert-manager") -}}
{{- $name := include "oci.name" . -}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "oci.metadata" (list . "-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "oci.metadata" (list . "-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h
  # With the same key, certificates from before a renewal stay valid.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "oci.metadata" (list . "-ca") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "oci.metadata" (list . "-server") | nindent 2 }}
spec:
  secretName: {{ $name }}-server-tls
  dnsNames: [{{ include "oci.host" . }}]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {name: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "oci.metadata" (list . "-client") | nindent 2 }}
spec:
  secretName: {{ $name }}-client-tls
  commonName: cluster-autoscaler
  usages: [digital signature, client auth]
  # The autoscaler reads it only at its start. This leaves it two years to be restarted.
  duration: 26280h
  renewBefore: 17520h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {name: {{ $name }}-ca}
{{- end }}
