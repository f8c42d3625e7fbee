{{/* The agent's variables, before those that hold a password are moved into a Secret. */}}
{{- define "cluster-agent.variables" -}}
{{- $extraKinds := list }}
{{- range .Values.extraKinds }}
{{- $extraKinds = append $extraKinds (list .kind .group | compact | join ".") }}
{{- end }}
- {name: JAVA_TOOL_OPTIONS, value: {{ .Values.javaOptions | quote }}}
- {name: SERVER_ADDRESS, value: 0.0.0.0}
- {name: SERVER_PORT, value: "8082"}
- {name: FEDERATION_URL, value: {{ include "cluster-agent.url" . | quote }}}
{{- if .Values.server.allowPlainHttp }}
- {name: FEDERATION_ALLOW_PLAIN_HTTP, value: "true"}
{{- end }}
- {name: FEDERATION_TOKEN_FILE, value: /etc/federation/token/token}
- {name: FEDERATION_STATE_CONFIG_MAP, value: {{ printf "%s/%s-state" .Release.Namespace (include "cluster-agent.name" .) | quote }}}
- name: FEDERATION_ALLOWED_NAMESPACES
  value: {{ coalesce .Values.namespaces .Values.namespacePatterns (list "*") | join "," | quote }}
- {name: FEDERATION_DENIED_NAMESPACES, value: {{ include "cluster-agent.denied" . | quote }}}
- {name: FEDERATION_ALLOWED_KINDS, value: {{ join "," .Values.kinds | quote }}}
- {name: FEDERATION_POD_SECURITY, value: {{ .Values.podSecurity }}}
{{- with .Values.allow }}
- {name: FEDERATION_ALLOW_SYSTEM_PRIORITY_CLASSES, value: {{ .systemPriorityClasses | default false | quote }}}
- {name: FEDERATION_ALLOW_EXTERNAL_IPS, value: {{ .externalIPs | default false | quote }}}
{{- with .namespaceLabels }}
- {name: FEDERATION_ALLOW_NAMESPACE_LABELS, value: {{ join "," . | quote }}}
{{- end }}
{{- with .namespaceAnnotations }}
- {name: FEDERATION_ALLOW_NAMESPACE_ANNOTATIONS, value: {{ join "," . | quote }}}
{{- end }}
{{- end }}
- {name: FEDERATION_STAND_IN_PRIORITY_CLASS, value: {{ .Values.standIns.priorityClass.name | quote }}}
{{- with $extraKinds }}
- {name: FEDERATION_EXTRA_KINDS, value: {{ join "," . | quote }}}
{{- end }}
{{- with .Values.standIns.image }}
- {name: FEDERATION_STAND_IN_IMAGE, value: {{ quote . }}}
{{- end }}
{{- if include "cluster-agent.hasCa" . }}
- {name: FEDERATION_CA_FILE, value: /etc/federation/ca/ca.crt}
{{- end }}
{{- with .Values.proxy.url }}
- {name: HTTPS_PROXY, value: {{ quote . }}}
{{- end }}
{{- with .Values.proxy.existingSecret }}
- name: HTTPS_PROXY
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: {{ $.Values.proxy.key | quote }}}
{{- end }}
{{- with .Values.proxy.noProxy }}
- {name: NO_PROXY, value: {{ join "," . | quote }}}
{{- end }}
{{- if ne .Values.logFormat "text" }}
- {name: LOGGING_STRUCTURED_FORMAT_CONSOLE, value: {{ .Values.logFormat }}}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/*
JSON with "env", the container's variables, and "hidden", the data of the Secret NAME-env. A value that may hold a
password goes into that Secret, unless it refers to another variable, which Kubernetes expands only in the pod's spec.
*/}}
{{- define "cluster-agent.env" -}}
{{- $env := list }}
{{- $hidden := dict }}
{{- range include "cluster-agent.variables" . | fromYamlArray }}
{{- $value := .value | default "" }}
{{- $byName := regexMatch "(?i)passw|secret|credential|token$|([_.-]|encryption|api)key$" .name }}
{{- $byValue := regexMatch "(?i)@|(passw|secret|token|key)[\\w.-]*\"?\\s*[=:]" $value }}
{{- if and $value (or $byName $byValue) (not (regexMatch "\\$\\([A-Za-z_][\\w.-]*\\)" $value)) }}
{{- $key := regexReplaceAll "[^\\w.-]" .name "_" }}
{{- $_ := set $hidden $key (b64enc $value) }}
{{- $source := dict "name" (printf "%s-env" (include "cluster-agent.name" $)) "key" $key }}
{{- $env = append $env (dict "name" .name "valueFrom" (dict "secretKeyRef" $source)) }}
{{- else if regexMatch "(?i)passw\\w*=[^$&\\s]|://[^/@:]*:[^$/@][^/@]*@" $value }}
{{- fail (printf "%s has a password beside a $(VARIABLE), and so would be in the pod's spec; take the password from a variable too" .name) }}
{{- else }}
{{- $env = append $env . }}
{{- end }}
{{- end }}
{{- dict "env" $env "hidden" $hidden | toJson }}
{{- end }}
