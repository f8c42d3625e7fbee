# A Deployment that is not created until the namespace's check "sign-off" has passed. The demo defines that check.
apiVersion: federation.dev/v1
kind: Placement
spec:
  clusterSelector:
    matchLabels: {env: prod}
  checks: [sign-off]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gated
spec:
  replicas: 2
  selector:
    matchLabels: {app: gated}
  template:
    metadata:
      labels: {app: gated}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: httpd
          image: busybox:1.37
          command: [httpd, -f, -p, "8080", -h, /tmp]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
