{{- with (include "cluster-agent.env" . | fromJson).hidden }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "cluster-agent.name" $ }}-env
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" $ | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
{{- end }}
