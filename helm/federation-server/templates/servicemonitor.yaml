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
      scheme: {{ include "federation-server.managementScheme" . }}
      {{- if .Values.serviceMonitor.tlsConfig }}
      tlsConfig: {{- toYaml .Values.serviceMonitor.tlsConfig | nindent 8 }}
      {{- else if eq (include "federation-server.managementScheme" .) "https" }}
      tlsConfig:
        {{- with include "federation-server.ca" . }}
        ca:
          configMap: {name: {{ . }}, key: ca.crt}
        serverName: {{ include "federation-server.serviceHost" $ }}
        {{- else }}
        # The chart knows neither the CA nor the names of tls.existingSecret. A scrape carries no token.
        insecureSkipVerify: true
        {{- end }}
      {{- end }}
      interval: {{ .Values.serviceMonitor.interval }}
      # The server's own "cluster" label names a member, and must win over a target's.
      honorLabels: true
      relabelings: {{- toYaml .Values.serviceMonitor.relabelings | nindent 8 }}
{{- end }}
