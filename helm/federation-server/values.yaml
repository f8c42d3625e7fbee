database:
  # An external PostgreSQL, as in jdbc:postgresql://db:5432/federation. Empty: one embedded in the pod, for a trial.
  url: ""
  username: federation
  # Holds the password.
  existingSecret: ""
  passwordKey: password

# The claim of the embedded database. An uninstall leaves it.
persistence:
  existingClaim: ""
  size: 10Gi
  # Default: the cluster's default class.
  storageClass: ""

keys:
  # Holds "admin-token", "encryption-key" and, while the key is being changed, "previous-encryption-key".
  # Empty: the chart generates the first two once, and an uninstall leaves them. Set it if you apply the output of
  # `helm template`, as Argo CD does: that cannot see the cluster, and would generate new keys each time.
  existingSecret: ""

# The URL at which others reach the server. Default: that of the Ingress, if there is one.
advertiseUrl: ""

# Any other of the server's settings, as in application.yaml. They go into a ConfigMap, so secrets go in extraEnv.
# For example: {federation: {clusters: {lost-after: 5m}, queue: {reserve-after: 10m}}}
settings: {}

tls:
  # A kubernetes.io/tls Secret, with which the server itself speaks HTTPS. A renewed one is used without a restart.
  existingSecret: ""

# For the API only. Health and metrics have a Service of their own, which stays in the cluster.
service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  # The Secret with the host's certificate. Without it, tokens cross the network in plain text,
  # unless something in front of the Ingress ends TLS.
  tlsSecret: ""
  # Agents hold a WebSocket, watches and logs are streams, and the server limits bodies itself.
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: "0"

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  relabelings: []
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for each dashboard, for Grafana's sidecar to find.
dashboards:
  enabled: false
  # Default: the release's.
  namespace: ""
  labels: {grafana_dashboard: "1"}
  annotations: {}

# One is active and the others stand by, which needs database.url. 0 stops it and keeps everything else.
replicas: 1

image:
  # Where you pushed the images, with any path below the host. Empty: the nodes have the image already.
  registry: ""
  repository: federation-server
  # Default: the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# "text", or JSON lines as "ecs", "logstash" or "gelf".
logFormat: text

# The heap is a share of the memory limit. With less inlining, the JIT compiler takes less from the requests.
javaOptions: >-
  -XX:MaxRAMPercentage=50 -XX:MaxInlineLevel=6 -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000
  -XX:+ExitOnOutOfMemoryError
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 2Gi}

probes:
  startup: {periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300}
  liveness: {periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
  readiness: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}

serviceAccount:
  create: true
  # Default: the Deployment's name.
  name: ""
  annotations: {}

# These two meet the "restricted" Pod Security level.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  fsGroup: 65534
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

fullnameOverride: ""
extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
