{{- $scheme := include "federation-server.scheme" . }}
{{- /* GKE's Ingress learns the backend's protocol from this alone. */}}
{{- $protocol := dict "cloud.google.com/app-protocols" (dict $scheme (upper $scheme) | toJson) }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
  annotations: {{- mergeOverwrite $protocol (.Values.service.annotations | default dict) | toYaml | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "federation-server.selector" . | nindent 4 }}
  ports:
    - name: {{ $scheme }}
      appProtocol: {{ $scheme }}
      port: {{ .Values.service.port }}
      targetPort: api
---
# Apart from the API's, so that no load balancer exposes a port that asks for no token.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "federation-server.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "federation-server.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector: {{- include "federation-server.selector" . | nindent 4 }}
  ports:
    - {name: management, port: 8081, targetPort: management}
