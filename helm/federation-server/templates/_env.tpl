{{/* The server's variables, before those that hold a password are moved into a Secret. */}}
{{- define "federation-server.variables" -}}
{{- $database := .Values.database -}}
- {name: JAVA_TOOL_OPTIONS, value: {{ .Values.javaOptions | quote }}}
- {name: SERVER_PORT, value: "8080"}
- {name: MANAGEMENT_SERVER_PORT, value: "8081"}
- {name: SPRING_CONFIG_ADDITIONAL_LOCATION, value: /etc/federation/settings/application.yaml}
{{- range list "admin-token" "encryption-key" "previous-encryption-key" }}
- name: FEDERATION_{{ upper . | replace "-" "_" }}
  valueFrom:
    secretKeyRef:
      name: {{ include "federation-server.keys" $ | quote }}
      key: {{ . }}
      optional: {{ hasPrefix "previous" . }}
{{- end }}
{{- if $database.url }}
- {name: SPRING_DATASOURCE_URL, value: {{ $database.url | quote }}}
- {name: SPRING_DATASOURCE_USERNAME, value: {{ $database.username | quote }}}
{{- with $database.existingSecret }}
- name: SPRING_DATASOURCE_PASSWORD
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: {{ $database.passwordKey | quote }}}
{{- end }}
{{- else }}
- {name: FEDERATION_DATA_DIR, value: /var/lib/federation}
{{- end }}
{{- with include "federation-server.url" . }}
- {name: FEDERATION_ADVERTISE_URL, value: {{ quote . }}}
{{- end }}
{{- if .Values.tls.existingSecret }}
- {name: SERVER_SSL_BUNDLE, value: api}
- {name: SPRING_SSL_BUNDLE_PEM_API_KEYSTORE_CERTIFICATE, value: /etc/federation/tls/tls.crt}
- {name: SPRING_SSL_BUNDLE_PEM_API_KEYSTORE_PRIVATEKEY, value: /etc/federation/tls/tls.key}
- {name: SPRING_SSL_BUNDLE_PEM_API_RELOADONUPDATE, value: "true"}
{{- else if include "federation-server.ca" . }}
{{- range $variable, $key := dict "CERTIFICATE" "tls.crt" "KEY" "tls.key" }}
- name: FEDERATION_TLS_CA_{{ $variable }}
  valueFrom:
    secretKeyRef: {name: {{ include "federation-server.ca" $ }}, key: {{ $key }}}
{{- end }}
- {name: FEDERATION_TLS_HOSTS, value: {{ include "federation-server.hosts" . | quote }}}
{{- else }}
- {name: SERVER_ADDRESS, value: 0.0.0.0}
{{- end }}
{{- if eq (include "federation-server.managementScheme" .) "https" }}
- {name: MANAGEMENT_SERVER_SSL_ENABLED, value: "true"}
- {name: MANAGEMENT_SERVER_SSL_BUNDLE, value: {{ empty .Values.tls.existingSecret | ternary "self-issued" "api" }}}
{{- else }}
- {name: MANAGEMENT_SERVER_ADDRESS, value: 0.0.0.0}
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
{{- define "federation-server.env" -}}
{{- $env := list }}
{{- $hidden := dict }}
{{- range include "federation-server.variables" . | fromYamlArray }}
{{- $value := .value | default "" }}
{{- $byName := regexMatch "(?i)passw|secret|credential|token$|([_.-]|encryption|api)key$" .name }}
{{- $byValue := regexMatch "(?i)@|(passw|secret|token|key)[\\w.-]*\"?\\s*[=:]" $value }}
{{- if and $value (or $byName $byValue) (not (regexMatch "\\$\\([A-Za-z_][\\w.-]*\\)" $value)) }}
{{- $key := regexReplaceAll "[^\\w.-]" .name "_" }}
{{- $_ := set $hidden $key (b64enc $value) }}
{{- $source := dict "name" (printf "%s-env" (include "federation-server.name" $)) "key" $key }}
{{- $env = append $env (dict "name" .name "valueFrom" (dict "secretKeyRef" $source)) }}
{{- else if regexMatch "(?i)passw\\w*=[^$&\\s]|://[^/@:]*:[^$/@][^/@]*@" $value }}
{{- fail (printf "%s has a password beside a $(VARIABLE), and so would be in the pod's spec; take the password from a variable too" .name) }}
{{- else }}
{{- $env = append $env . }}
{{- end }}
{{- end }}
{{- dict "env" $env "hidden" $hidden | toJson }}
{{- end }}
