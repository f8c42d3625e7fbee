{{- define "cluster-agent.url" -}}
{{- $scheme := empty .Values.server.allowPlainHttp | ternary "https" "http" }}
{{- .Values.server.url | default (printf "%s://federation-server.%s.svc:8080" $scheme .Release.Namespace) }}
{{- end }}

{{/* Empty if the JVM's CAs are trusted. With the default URL, the CA is the one that the server beside it has made. */}}
{{- define "cluster-agent.hasCa" -}}
{{- $beside := not (or .Values.server.url .Values.server.allowPlainHttp) }}
{{- if or .Values.ca.pem .Values.ca.existingSecret .Values.ca.existingConfigMap $beside }}true{{ end }}
{{- end }}

{{- define "cluster-agent.tokenSecret" -}}
{{- .Values.token.existingSecret | default (printf "%s-token" (include "cluster-agent.name" .)) }}
{{- end }}

{{/* A workload beside the agent could mount its token. */}}
{{- define "cluster-agent.denied" -}}
{{- append .Values.deniedNamespaces .Release.Namespace | uniq | join "," }}
{{- end }}

{{/* The rules that a schema cannot word well. */}}
{{- define "cluster-agent.check" -}}
{{- $loopback := regexMatch "(?i)^http://(localhost|127(\\.\\d+){3}|\\[::1\\])([:/]|$)" .Values.server.url }}
{{- if and (hasPrefix "http:" .Values.server.url) (not $loopback) (not .Values.server.allowPlainHttp) }}
{{- fail "server.url is plain http, which would send the token unencrypted; use https, or set server.allowPlainHttp=true" }}
{{- end }}
{{- if contains "PRIVATE KEY" .Values.ca.pem }}
{{- fail "ca.pem goes into a ConfigMap, so it must hold certificates and no private key" }}
{{- end }}
{{- if and .Values.token.value .Values.token.existingSecret }}
{{- fail "set token.value or token.existingSecret, not both" }}
{{- end }}
{{- if gt (list .Values.ca.pem .Values.ca.existingSecret .Values.ca.existingConfigMap | compact | len) 1 }}
{{- fail "set only one of ca.pem, ca.existingSecret and ca.existingConfigMap" }}
{{- end }}
{{- if and .Values.proxy.url .Values.proxy.existingSecret }}
{{- fail "set proxy.url or proxy.existingSecret, not both" }}
{{- end }}
{{- if and .Values.namespaces .Values.namespacePatterns }}
{{- fail "set namespaces or namespacePatterns, not both" }}
{{- end }}
{{- range $namespace := .Values.namespaces }}
{{- range include "cluster-agent.denied" $ | splitList "," }}
{{- if regexMatch (printf "^%s$" (replace "*" ".*" .)) $namespace }}
{{- fail (printf "namespaces lists %s, which is the agent's own or is in deniedNamespaces" $namespace) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
