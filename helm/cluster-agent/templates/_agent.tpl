{{- define "cluster-agent.url" -}}
{{- .Values.server.url | default (printf "http://federation-server.%s.svc:8080" .Release.Namespace) }}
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
