apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: app}]
      volumes: [{name: settings, configMap: {name: settings, defaultMode: 0644}}]
