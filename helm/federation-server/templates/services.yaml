apiVersion: v1
kind: Service
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "federation-server.selector" . | nindent 4 }}
  ports:
    - name: {{ include "federation-server.scheme" . }}
      appProtocol: {{ include "federation-server.scheme" . }}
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
