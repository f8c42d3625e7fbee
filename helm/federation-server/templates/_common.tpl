{{/* Short enough for the suffixes that the templates add. */}}
{{- define "federation-server.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) }}
{{- .Values.fullnameOverride | default $name | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "federation-server.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "federation-server.labels" -}}
{{ include "federation-server.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/part-of: federation
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "federation-server.serviceAccount" -}}
{{- if not (or .Values.serviceAccount.create .Values.serviceAccount.name) }}
{{- fail "serviceAccount.name must name an account if serviceAccount.create is false" }}
{{- end }}
{{- .Values.serviceAccount.name | default (include "federation-server.name" .) }}
{{- end }}

{{/* The pod's fields that the values give as they are. */}}
{{- define "federation-server.pod" -}}
serviceAccountName: {{ include "federation-server.serviceAccount" . | quote }}
# Spring would take a Service's variables, such as SERVER_PORT, for settings.
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{- with get $.Values $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{/* The container's image and limits. */}}
{{- define "federation-server.container" -}}
{{- $image := .Values.image }}
{{- $name := list (trimSuffix "/" $image.registry) $image.repository | compact | join "/" -}}
image: {{ printf "%s:%s%s" $name ($image.tag | default .Chart.AppVersion) (empty $image.digest | ternary "" (print "@" $image.digest)) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext: {{- toYaml .Values.securityContext | nindent 2 }}
resources: {{- toYaml .Values.resources | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "federation-server.probes" -}}
{{- range $probe, $group := dict "startup" "liveness" "liveness" "liveness" "readiness" "readiness" }}
{{ $probe }}Probe:
  httpGet:
    path: /actuator/health/{{ $group }}
    port: management
    scheme: {{ include "federation-server.managementScheme" $ | upper }}
  {{- get $.Values.probes $probe | toYaml | nindent 2 }}
{{- end }}
{{- end }}
