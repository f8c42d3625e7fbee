replicas: 2
ingress: false
nodeSelector: {}
resources:
  requests: {cpu: 0.25, memory: 64Mi}
