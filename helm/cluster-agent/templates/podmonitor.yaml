{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "cluster-agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "cluster-agent.labels" . | fromYaml) .Values.podMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "cluster-agent.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: management
      path: /actuator/prometheus
      interval: {{ .Values.podMonitor.interval }}
      honorLabels: true
      relabelings: {{- toYaml .Values.podMonitor.relabelings | nindent 8 }}
{{- end }}
