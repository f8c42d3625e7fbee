{{- if .Values.token.value }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "cluster-agent.tokenSecret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
data:
  {{ .Values.token.key | quote }}: {{ .Values.token.value | b64enc | quote }}
{{- end }}
