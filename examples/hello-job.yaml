# An ordinary Job. With no Placement, any cluster that has room may run it.
apiVersion: batch/v1
kind: Job
metadata:
  name: hello
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, echo Hello from the federation]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
