# A Job that needs a GPU. It names no cluster, and goes to one that has a node with a GPU free.
apiVersion: batch/v1
kind: Job
metadata:
  name: gpu
spec:
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: main
          image: busybox:1.37
          command: [echo, This node has a GPU]
          resources:
            requests: {cpu: 500m, memory: 64Mi}
            limits: {nvidia.com/gpu: 1}
