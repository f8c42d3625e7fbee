{{- $policy := .Values.networkPolicy | default dict }}
{{- if dig "enabled" true $policy }}
{{- $replicas := dict "podSelector" (dict "matchLabels" (include "federation-server.selector" . | fromYaml)) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
spec:
  {{- toYaml $replicas | nindent 2 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
      {{- with $policy.apiFrom }}
      {{- /* A standby forwards to the active server. */}}
      from: {{- append . $replicas | toYaml | nindent 8 }}
      {{- end }}
    - ports: [{port: 8081, protocol: TCP}]
      from: {{- $policy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toYaml | nindent 8 }}
  {{- with $policy.egress }}
  egress: {{- append . (dict "to" (list $replicas)) | toYaml | nindent 4 }}
  {{- end }}
{{- end }}
