{{- $ingress := .Values.ingress }}
{{- if $ingress.enabled }}
{{- $host := required "ingress.host must be set when ingress.enabled is" $ingress.host }}
{{- $backend := dict "nginx.ingress.kubernetes.io/backend-protocol" (include "federation-server.scheme" . | upper) }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
  annotations: {{- mergeOverwrite $backend $ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "federation-server.name" . }}
                port: {number: {{ .Values.service.port }}}
{{- end }}
