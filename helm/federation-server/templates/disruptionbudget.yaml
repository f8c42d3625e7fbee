{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "federation-server.selector" . | nindent 6 }}
{{- end }}
