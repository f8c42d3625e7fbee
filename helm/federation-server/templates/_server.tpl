{{- define "federation-server.keys" -}}
{{- .Values.keys.existingSecret | default (printf "%s-keys" (include "federation-server.name" .)) }}
{{- end }}

{{- define "federation-server.claim" -}}
{{- .Values.persistence.existingClaim | default (printf "%s-data" (include "federation-server.name" .)) }}
{{- end }}

{{/* Values are read with "dig" where `helm upgrade --reuse-values` may bring a release's values that lack them. */}}
{{- define "federation-server.scheme" -}}
{{- dig "enabled" true .Values.tls | ternary "https" "http" }}
{{- end }}

{{- define "federation-server.managementScheme" -}}
{{- dig "management" true .Values.tls | ternary (include "federation-server.scheme" .) "http" }}
{{- end }}

{{/* The name of the Secret and of the ConfigMap with the generated CA. Empty if there is none. */}}
{{- define "federation-server.ca" -}}
{{- if and (dig "enabled" true .Values.tls) (not .Values.tls.existingSecret) }}
{{- include "federation-server.name" . }}-ca
{{- end }}
{{- end }}

{{/* A JSON list of the Secrets that the init container creates. */}}
{{- define "federation-server.generated" -}}
{{- $keys := empty .Values.keys.existingSecret | ternary (include "federation-server.keys" .) "" }}
{{- list $keys (include "federation-server.ca" .) | compact | toJson }}
{{- end }}

{{- define "federation-server.serviceHost" -}}
{{ include "federation-server.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* What the server's own certificate is for, besides loopback. */}}
{{- define "federation-server.hosts" -}}
{{- $service := include "federation-server.serviceHost" . }}
{{- $hosts := list (include "federation-server.name" .) (trimSuffix ".svc" $service) $service (print $service ".cluster.local") }}
{{- $hosts = append $hosts .Values.ingress.host }}
{{- $hosts = append $hosts (urlParse .Values.advertiseUrl).hostname }}
{{- concat $hosts (dig "httpRoute" "hostnames" list .Values.AsMap) (dig "hosts" list .Values.tls) | compact | uniq | join "," }}
{{- end }}

{{/* Empty if it is not known. */}}
{{- define "federation-server.url" -}}
{{- if .Values.advertiseUrl }}
{{- .Values.advertiseUrl }}
{{- else if .Values.ingress.enabled }}
{{- printf "%s://%s" (empty .Values.ingress.tlsSecret | ternary "http" "https") .Values.ingress.host }}
{{- else if dig "httpRoute" "enabled" false .Values.AsMap }}
{{- $host := .Values.httpRoute.hostnames | default list | first | default "*" }}
{{- if not (hasPrefix "*" $host) }}
{{- printf "%s://%s" (empty .Values.httpRoute.allowPlainHttp | ternary "https" "http") $host }}
{{- end }}
{{- end }}
{{- end }}

{{/* initdb refuses a user that has no name, and the image names no user but root and nobody. Empty if not needed. */}}
{{- define "federation-server.passwd" -}}
{{- $user := int64 .Values.podSecurityContext.runAsUser }}
{{- if and (not .Values.database.url) (ne $user 0) (ne $user 65534) }}
{{- printf "federation:x:%d:%d::/tmp:/bin/false\n" $user (int64 .Values.podSecurityContext.runAsGroup) }}
{{- end }}
{{- end }}
