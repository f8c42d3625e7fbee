{{- if .Values.rbac.create }}
{{- /* With the namespace, so that two federations can have an agent here. */}}
{{- $name := printf "%s:%s" .Release.Namespace (include "cluster-agent.name" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}:watch
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes, limitranges, resourcequotas, persistentvolumeclaims, persistentvolumes, services, events]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  # "get" shows no more than "list". With it the agent can tell that its work is gone from a namespace that was
  # deleted, and the RoleBinding with it.
  - apiGroups: [""]
    resources: [namespaces, pods]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}:work
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
rules:
  {{- if not .Values.namespaces }}
  - apiGroups: [""]
    resources: [namespaces]
    # It patches only the Pod Security label, on namespaces that it has created.
    verbs: [create, patch]
  {{- end }}
  {{- range prepend .Values.kinds "Pod" | uniq }}
  {{- $parts := splitList "." . }}
  - apiGroups: [{{ rest $parts | join "." | quote }}]
    resources: [{{ printf "%ss" (first $parts | lower) | replace "ingresss" "ingresses" | replace "policys" "policies" }}]
    {{- /* The agent never deletes a claim. It lists to find strays and watches to put back, but never Secrets. */}}
    verbs: [get{{ if ne . "Secret" }}, list, watch{{ end }}, create, patch{{ if ne . "PersistentVolumeClaim" }}, delete{{ end }}]
  {{- end }}
  {{- range .Values.extraKinds }}
  - apiGroups: [{{ .group | default "" | quote }}]
    resources: [{{ quote .resource }}]
    verbs: [get, list, watch, create, patch, delete]
  {{- end }}
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  {{- if .Values.rbac.logs }}
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  {{- end }}
  {{- if .Values.rbac.keptn }}
  - apiGroups: [lifecycle.keptn.sh]
    resources: [keptnworkloadversions]
    verbs: [list, watch]
  {{- end }}
{{- $bindings := list (dict "role" "watch") }}
{{- range .Values.namespaces | default (list "") }}
{{- $bindings = append $bindings (dict "role" "work" "namespace" .) }}
{{- end }}
{{- range $bindings }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ empty .namespace | ternary "ClusterRoleBinding" "RoleBinding" }}
metadata:
  name: {{ $name }}:{{ .role }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "cluster-agent.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}:{{ .role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "cluster-agent.serviceAccount" $ | quote }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
