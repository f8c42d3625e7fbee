{{- $route := .Values.httpRoute | default dict }}
{{- if $route.enabled }}
{{- $name := include "federation-server.name" . }}
{{- if not (and $route.parentRefs $route.hostnames) }}
{{- fail "httpRoute.parentRefs and httpRoute.hostnames must be set when httpRoute.enabled is" }}
{{- end }}
{{- range $route.parentRefs }}
{{- if not (or .sectionName .port $route.allowPlainHttp) }}
{{- fail "without a sectionName, the route joins the Gateway's plain HTTP listeners too; name the HTTPS listener in each of httpRoute.parentRefs, or set httpRoute.allowPlainHttp=true" }}
{{- end }}
{{- end }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
  annotations: {{- $route.annotations | default dict | toYaml | nindent 4 }}
spec:
  parentRefs: {{- toYaml $route.parentRefs | nindent 4 }}
  hostnames: {{- toYaml $route.hostnames | nindent 4 }}
  rules:
    - matches:
        - path: {type: PathPrefix, value: /}
      backendRefs:
        - {group: "", kind: Service, name: {{ $name }}, port: {{ .Values.service.port }}, weight: 1}
      {{- with $route.timeouts }}
      timeouts: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- $backend := $route.backendTLS | default dict }}
{{- if and (eq (include "federation-server.scheme" .) "https") (dig "enabled" true $backend) }}
{{- $ca := include "federation-server.ca" . }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
spec:
  targetRefs:
    - {group: "", kind: Service, name: {{ $name }}}
  validation:
    hostname: {{ $backend.hostname | default (empty $ca | ternary (first $route.hostnames) (include "federation-server.serviceHost" .)) | quote }}
    {{- with $backend.caConfigMap | default $ca }}
    caCertificateRefs:
      - {group: "", kind: ConfigMap, name: {{ quote . }}}
    {{- else }}
    wellKnownCACertificates: System
    {{- end }}
{{- end }}
{{- end }}
