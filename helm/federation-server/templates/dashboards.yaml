{{- if .Values.dashboards.enabled }}
{{- range $path, $content := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "federation-server.name" $ }}-dashboard-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Values.dashboards.namespace | default $.Release.Namespace | quote }}
  labels: {{- merge (include "federation-server.labels" $ | fromYaml) $.Values.dashboards.labels | toYaml | nindent 4 }}
  annotations: {{- toYaml $.Values.dashboards.annotations | nindent 4 }}
data:
  {{- /* Grafana's sidecar writes all dashboards into one folder, by these names. */}}
  federation-{{ base $path }}: {{ toString $content | toJson }}
{{- end }}
{{- end }}
