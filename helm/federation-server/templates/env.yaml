{{- with (include "federation-server.env" . | fromJson).hidden }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "federation-server.name" $ }}-env
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" $ | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
{{- end }}
