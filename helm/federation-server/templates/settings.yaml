apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
data:
  application.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}
  {{- with include "federation-server.passwd" . }}
  passwd: {{ quote . }}
  {{- end }}
