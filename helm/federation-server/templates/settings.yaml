# A Secret, since any setting may hold a password.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "federation-server.name" . }}-settings
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
data:
  application.yaml: {{ toYaml .Values.settings | b64enc | quote }}
  {{- with include "federation-server.passwd" . }}
  passwd: {{ b64enc . | quote }}
  {{- end }}
