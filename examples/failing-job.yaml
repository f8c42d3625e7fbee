# A Job that fails. Its workload shows exitCode 3, and waiting for it answers 424.
apiVersion: batch/v1
kind: Job
metadata:
  name: failing
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sh, -c, "echo 2 tests failed; exit 3"]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
