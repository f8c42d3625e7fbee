{{- $database := .Values.database }}
{{- if and $database.existingSecret (not $database.url) }}
{{- fail "database.existingSecret is for an external database, but database.url is not set" }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (not $database.url) }}
{{- fail "replicas above 1 need an external database in database.url" }}
{{- end }}
{{- if and .Values.tls.existingSecret (eq (include "federation-server.scheme" .) "http") }}
{{- fail "tls.existingSecret is set, but tls.enabled is false" }}
{{- end }}
{{- $env := include "federation-server.env" . | fromJson }}
{{- $generated := include "federation-server.generated" . | fromJsonArray }}
{{- $checksum := dict "checksum/settings" (list .Values.settings $env.hidden | toYaml | sha256sum) }}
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
      {{- if $generated }}
      # It creates the Secrets that are missing. Made by a template, they would differ with each `helm template`.
      initContainers:
        - name: create-secrets
          {{- include "federation-server.container" . | nindent 10 }}
          args: [create-secrets]
          env:
            - {name: FEDERATION_SERVICE_ACCOUNT_DIR, value: /var/run/secrets/federation}
            {{- if not .Values.keys.existingSecret }}
            - {name: FEDERATION_KEYS_SECRET, value: {{ include "federation-server.keys" . }}}
            {{- end }}
            {{- with include "federation-server.ca" . }}
            - {name: FEDERATION_CA_SECRET, value: {{ . }}}
            {{- end }}
            {{- if not $database.url }}
            - {name: FEDERATION_DATA_DIR, value: /var/lib/federation}
            {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: service-account, mountPath: /var/run/secrets/federation, readOnly: true}
            {{- if not $database.url }}
            - {name: data, mountPath: /var/lib/federation, readOnly: true}
            {{- end }}
      {{- end }}
      containers:
        - name: server
          {{- include "federation-server.container" . | nindent 10 }}
          {{- include "federation-server.probes" . | trim | nindent 10 }}
          {{- if $database.url }}
          # It serves on until the Service has stopped sending it new connections.
          lifecycle:
            preStop:
              exec: {command: [/bin/sh, -c, sleep 5]}
          {{- end }}
          ports:
            - {name: api, containerPort: 8080}
            - {name: management, containerPort: 8081}
          env: {{- toYaml $env.env | nindent 12 }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: settings-secret, mountPath: /etc/federation/settings, readOnly: true}
            {{- if include "federation-server.passwd" . }}
            - {name: settings-secret, mountPath: /etc/passwd, subPath: passwd, readOnly: true}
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
        - name: settings-secret
          secret: {secretName: {{ include "federation-server.name" . }}-settings}
        {{- if $generated }}
        - name: service-account
          projected:
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 600}
              - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
              - downwardAPI: {items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]}
        {{- end }}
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
