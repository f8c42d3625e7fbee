# Only this comment is rendered.
{{- if .Values.ingress }}
kind: Ingress
{{- end }}
