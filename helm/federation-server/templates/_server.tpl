{{- define "federation-server.keys" -}}
{{- .Values.keys.existingSecret | default (printf "%s-keys" (include "federation-server.name" .)) }}
{{- end }}

{{- define "federation-server.claim" -}}
{{- .Values.persistence.existingClaim | default (printf "%s-data" (include "federation-server.name" .)) }}
{{- end }}

{{- define "federation-server.scheme" -}}
{{- empty .Values.tls.existingSecret | ternary "http" "https" }}
{{- end }}

{{/* Empty if it is not known. */}}
{{- define "federation-server.url" -}}
{{- if .Values.advertiseUrl }}
{{- .Values.advertiseUrl }}
{{- else if .Values.ingress.enabled }}
{{- printf "%s://%s" (empty .Values.ingress.tlsSecret | ternary "http" "https") .Values.ingress.host }}
{{- end }}
{{- end }}

{{/* initdb refuses a user that has no name, and the image names no user but root and nobody. Empty if not needed. */}}
{{- define "federation-server.passwd" -}}
{{- $user := int64 .Values.podSecurityContext.runAsUser }}
{{- if and (not .Values.database.url) (ne $user 0) (ne $user 65534) }}
{{- printf "federation:x:%d:%d::/tmp:/bin/false\n" $user (int64 .Values.podSecurityContext.runAsGroup) }}
{{- end }}
{{- end }}
