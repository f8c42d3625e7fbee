# What `helm template` prints for a chart with hooks.
apiVersion: apps/v1
kind: Deployment
metadata: {name: chart, labels: {app.kubernetes.io/managed-by: Helm}}
spec:
  selector: {matchLabels: {app: chart}}
  template:
    metadata: {labels: {app: chart}}
    spec:
      containers: [{name: main, image: "app:1"}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: chart-migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "migrate:1"}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: chart-uninstall
  annotations: {helm.sh/hook: pre-delete}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "uninstall:1"}]
