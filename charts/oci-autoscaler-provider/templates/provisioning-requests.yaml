{{- $crd := (.Values.provisioningRequests).crd | toString -}}
{{- $served := .Capabilities.APIVersions.Has "autoscaling.x-k8s.io/v1/ProvisioningRequest" -}}
{{- if and (include "oci.servesRequests" .) (ne $crd "false") (or (eq $crd "true") (not $served)) -}}
# Without it the autoscaler never starts. Its own project's definition may replace this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: provisioningrequests.autoscaling.x-k8s.io
  annotations:
    # Its deletion would take every request with it.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
spec:
  group: autoscaling.x-k8s.io
  scope: Namespaced
  names: {kind: ProvisioningRequest, plural: provisioningrequests, shortNames: [provreq]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Provisioned, type: string, jsonPath: '.status.conditions[?(@.type=="Provisioned")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Provisioned")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [provisioningClassName, podSets]
              x-kubernetes-validations: [{rule: self == oldSelf, message: a request cannot be changed}]
              properties:
                provisioningClassName: {type: string, maxLength: 253}
                parameters: {type: object, maxProperties: 100, additionalProperties: {type: string, maxLength: 255}}
                podSets:
                  type: array
                  minItems: 1
                  maxItems: 32
                  items:
                    type: object
                    required: [podTemplateRef, count]
                    properties:
                      count: {type: integer, format: int32, minimum: 1}
                      podTemplateRef: {type: object, required: [name], properties: {name: {type: string, maxLength: 253}}}
            status:
              type: object
              properties:
                provisioningClassDetails: {type: object, additionalProperties: {type: string}}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
{{- end }}
