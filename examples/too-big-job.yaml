# One pod with more CPUs than any node has. It waits on the server, says why, and holds no room in any cluster.
apiVersion: batch/v1
kind: Job
metadata:
  name: too-big
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [echo, This node has 1000 CPUs]
          resources:
            requests: {cpu: 1000}
