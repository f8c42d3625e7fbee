{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "federation-server.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "federation-server.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: management
      path: /actuator/prometheus
      interval: {{ .Values.serviceMonitor.interval }}
      # The server's own "cluster" label names a member, and must win over a target's.
      honorLabels: true
      relabelings: {{- toYaml .Values.serviceMonitor.relabelings | nindent 8 }}
{{- end }}
