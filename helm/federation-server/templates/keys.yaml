{{- if not .Values.keys.existingSecret }}
{{- $name := include "federation-server.keys" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
{{- $claim := include "federation-server.claim" . }}
{{- if not (or (get $kept "encryption-key") .Values.database.url .Values.persistence.existingClaim) }}
{{- if lookup "v1" "PersistentVolumeClaim" .Release.Namespace $claim }}
{{- fail (printf "the claim %s holds a database whose key is not in the Secret %s; restore that, set keys.existingSecret, or delete the claim" $claim $name) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "federation-server.labels" . | nindent 4 }}
  annotations:
    # The database outlives the release, and cannot be read without its key.
    helm.sh/resource-policy: keep
data:
  admin-token: {{ get $kept "admin-token" | default (randAlphaNum 43 | b64enc) | quote }}
  encryption-key: {{ get $kept "encryption-key" | default (randBytes 32 | b64enc) | quote }}
{{- end }}
