# The agent keeps the number of the server's last commit here, by which a restored database is noticed.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "cluster-agent.name" . }}-state
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "cluster-agent.name" . }}-state
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ include "cluster-agent.name" . }}-state]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "cluster-agent.name" . }}-state
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "cluster-agent.name" . }}-state
subjects:
  - kind: ServiceAccount
    name: {{ include "cluster-agent.serviceAccount" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
