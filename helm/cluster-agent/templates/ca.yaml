{{- if .Values.ca.pem }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "cluster-agent.name" . }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
data:
  {{ .Values.ca.key | quote }}: {{ .Values.ca.pem | quote }}
{{- end }}
