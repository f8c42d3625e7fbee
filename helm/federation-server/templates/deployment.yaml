{{- $database := .Values.database }}
{{- if and $database.existingSecret (not $database.url) }}
{{- fail "database.existingSecret is for an external database, but database.url is not set" }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (not $database.url) }}
{{- fail "replicas above 1 need an external database in database.url" }}
{{- end }}
{{- $checksum := dict "checksum/settings" (toYaml .Values.settings | sha256sum) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if $database.url }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- else }}
  # The embedded database has one server at a time.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- include "federation-server.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "federation-server.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- merge $checksum .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "federation-server.pod" . | nindent 6 }}
      {{- if and (gt (int .Values.replicas) 1) (not .Values.topologySpreadConstraints) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "federation-server.selector" . | nindent 14 }}
      {{- end }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      containers:
        - name: server
          {{- include "federation-server.container" . | nindent 10 }}
          {{- if $database.url }}
          # It serves on until the Service has stopped sending it new connections.
          lifecycle:
            preStop:
              exec: {command: [/bin/sh, -c, sleep 5]}
          {{- end }}
          ports:
            - {name: api, containerPort: 8080}
            - {name: management, containerPort: 8081}
          env:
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
            - {name: MANAGEMENT_SERVER_SSL_ENABLED, value: "false"}
            {{- end }}
            {{- if ne .Values.logFormat "text" }}
            - {name: LOGGING_STRUCTURED_FORMAT_CONSOLE, value: {{ .Values.logFormat }}}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/federation/settings, readOnly: true}
            {{- if include "federation-server.passwd" . }}
            - {name: settings, mountPath: /etc/passwd, subPath: passwd, readOnly: true}
            {{- end }}
            {{- if not $database.url }}
            - {name: data, mountPath: /var/lib/federation}
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - {name: tls, mountPath: /etc/federation/tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
        - name: settings
          configMap: {name: {{ include "federation-server.name" . }}}
        {{- if not $database.url }}
        - name: data
          persistentVolumeClaim: {claimName: {{ include "federation-server.claim" . | quote }}}
        {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
