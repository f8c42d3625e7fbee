{{- $ingress := .Values.ingress }}
{{- if $ingress.enabled }}
{{- $host := required "ingress.host must be set when ingress.enabled is" $ingress.host }}
{{- if not (or $ingress.tlsSecret $ingress.allowPlainHttp) }}
{{- fail "without ingress.tlsSecret, tokens reach the Ingress unencrypted; set it, or set ingress.allowPlainHttp=true if a load balancer ends TLS" }}
{{- end }}
{{- $protocol := include "federation-server.scheme" . | upper }}
{{- $backend := dict "nginx.ingress.kubernetes.io/backend-protocol" $protocol "alb.ingress.kubernetes.io/backend-protocol" $protocol }}
{{- if not $ingress.allowPlainHttp }}
{{- $_ := set $backend "kubernetes.io/ingress.allow-http" "false" }}
{{- end }}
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
