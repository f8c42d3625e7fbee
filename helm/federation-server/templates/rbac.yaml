{{- $secrets := include "federation-server.generated" . | fromJsonArray }}
{{- if and $secrets (dig "rbac" "create" true .Values.AsMap) }}
# For the init container, which alone has the account's token.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
rules:
  # With names, "create" allows a server-side apply of those alone, and no POST.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: {{ toJson $secrets }}
    verbs: [get, create, patch]
  {{- with include "federation-server.ca" . }}
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ . }}]
    verbs: [create, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "federation-server.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "federation-server.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "federation-server.serviceAccount" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
