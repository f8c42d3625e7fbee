{{- include "cluster-agent.check" . }}
{{- $ca := .Values.ca }}
{{- $hasCa := or $ca.pem $ca.existingSecret $ca.existingConfigMap }}
{{- $extraKinds := list }}
{{- range .Values.extraKinds }}
{{- $extraKinds = append $extraKinds (list .kind .group | compact | join ".") }}
{{- end }}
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
      annotations: {{- merge (dict "checksum/ca" (sha256sum $ca.pem)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "cluster-agent.pod" . | nindent 6 }}
      automountServiceAccountToken: true
      containers:
        - name: agent
          {{- include "cluster-agent.container" . | nindent 10 }}
          ports:
            - {name: management, containerPort: 8082}
          env:
            - {name: JAVA_TOOL_OPTIONS, value: {{ .Values.javaOptions | quote }}}
            - {name: SERVER_PORT, value: "8082"}
            - {name: FEDERATION_URL, value: {{ include "cluster-agent.url" . | quote }}}
            - {name: FEDERATION_TOKEN_FILE, value: /etc/federation/token/token}
            - name: FEDERATION_ALLOWED_NAMESPACES
              value: {{ coalesce .Values.namespaces .Values.namespacePatterns (list "*") | join "," | quote }}
            - {name: FEDERATION_DENIED_NAMESPACES, value: {{ include "cluster-agent.denied" . | quote }}}
            - {name: FEDERATION_ALLOWED_KINDS, value: {{ join "," .Values.kinds | quote }}}
            - {name: FEDERATION_POD_SECURITY, value: {{ .Values.podSecurity }}}
            - {name: FEDERATION_STAND_IN_PRIORITY_CLASS, value: {{ .Values.standIns.priorityClass.name | quote }}}
            {{- with $extraKinds }}
            - {name: FEDERATION_EXTRA_KINDS, value: {{ join "," . | quote }}}
            {{- end }}
            {{- with .Values.standIns.image }}
            - {name: FEDERATION_STAND_IN_IMAGE, value: {{ quote . }}}
            {{- end }}
            {{- if $hasCa }}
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
            {{- toYaml . | nindent 12 }}
            {{- end }}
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
            name: {{ $ca.existingConfigMap | default (printf "%s-ca" (include "cluster-agent.name" .)) | quote }}
          {{- end }}
            items: [{key: {{ $ca.key | quote }}, path: ca.crt}]
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
