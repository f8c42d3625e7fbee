{{- $class := .Values.standIns.priorityClass }}
{{- if $class.create }}
{{- $found := lookup "scheduling.k8s.io/v1" "PriorityClass" "" $class.name }}
{{- $marks := dig "metadata" "annotations" dict $found }}
{{- $ours := and (eq (get $marks "meta.helm.sh/release-name") .Release.Name) (eq (get $marks "meta.helm.sh/release-namespace") .Release.Namespace) }}
{{- if or $ours (not $found) }}
{{- /* It ranks with the pods that name no class: they cannot evict a stand-in, and it does not jump their queue. */}}
{{- $value := 0 }}
{{- range (lookup "scheduling.k8s.io/v1" "PriorityClass" "" "").items }}
{{- if .globalDefault }}
{{- $value = .value }}
{{- end }}
{{- end }}
{{- if $found }}
{{- $value = $found.value }}
{{- end }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ $class.name | quote }}
  labels: {{- include "cluster-agent.labels" . | nindent 4 }}
value: {{ kindIs "invalid" $class.value | ternary $value $class.value | int64 }}
preemptionPolicy: Never
description: For the pods with which Federation reserves room. They evict nothing.
{{- else if ne (toString $found.preemptionPolicy) "Never" }}
{{- fail (printf "the PriorityClass %s exists and lacks preemptionPolicy: Never; set standIns.priorityClass.name to another" $class.name) }}
{{- end }}
{{- end }}
