{{- include "cluster-agent.check" . }}
{{- $ca := .Values.ca }}
{{- $hasCa := include "cluster-agent.hasCa" . }}
{{- $env := include "cluster-agent.env" . | fromJson }}
{{- $checksums := dict "checksum/ca" (sha256sum $ca.pem) "checksum/env" (toYaml $env.hidden | sha256sum) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "cluster-agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # A cluster has one agent at a time.
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "cluster-agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "cluster-agent.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- merge $checksums .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "cluster-agent.pod" . | nindent 6 }}
      automountServiceAccountToken: true
      containers:
        - name: agent
          {{- include "cluster-agent.container" . | nindent 10 }}
          ports:
            - {name: management, containerPort: 8082}
          env: {{- toYaml $env.env | nindent 12 }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: token, mountPath: /etc/federation/token, readOnly: true}
            {{- if $hasCa }}
            - {name: ca, mountPath: /etc/federation/ca, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: token
          secret:
            secretName: {{ include "cluster-agent.tokenSecret" . | quote }}
            items: [{key: {{ .Values.token.key | quote }}, path: token}]
        {{- if $hasCa }}
        - name: ca
          {{- if $ca.existingSecret }}
          secret:
            secretName: {{ $ca.existingSecret | quote }}
          {{- else }}
          configMap:
            name: {{ $ca.existingConfigMap | default (printf "%s-ca" (empty $ca.pem | ternary "federation-server" (include "cluster-agent.name" .))) | quote }}
          {{- end }}
            items: [{key: {{ $ca.key | quote }}, path: ca.crt}]
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
