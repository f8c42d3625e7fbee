database:
  # An external PostgreSQL, as in jdbc:postgresql://db:5432/federation. Empty: one embedded in the pod, for a trial.
  # It must speak TLS, unless the URL says ?sslmode=disable.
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
  # Empty: the pod's init container creates NAME-keys with the first two, once. No upgrade or uninstall touches it.
  existingSecret: ""

# The Role with which the init container creates NAME-keys and NAME-ca. With keys.existingSecret and
# tls.existingSecret there is neither.
rbac:
  create: true

# The URL at which others reach the server. Default: that of the Ingress or the HTTPRoute, if there is one.
advertiseUrl: ""

# Any other of the server's settings, as in application.yaml. They go into a Secret.
# For example: {federation: {clusters: {lost-after: 5m}, queue: {reserve-after: 10m}}}
settings: {}

tls:
  # false: the server speaks plain HTTP, as behind a service mesh that encrypts for it.
  enabled: true
  # false: only health and metrics are plain HTTP.
  management: true
  # Your own kubernetes.io/tls Secret. A renewed one is used without a restart.
  # Empty: the init container creates a CA in NAME-ca, once, and the server issues and renews its own certificate.
  existingSecret: ""
  # More names and addresses for that certificate. It has those of the Service, advertiseUrl, ingress and httpRoute.
  hosts: []

# Admits only the API's port and the management port. Lists are as in a NetworkPolicy.
networkPolicy:
  enabled: true
  # Empty: anybody, since agents and pipelines call from outside.
  apiFrom: []
  # Empty: any pod in the cluster.
  metricsFrom: []
  # Empty: no limit. Rules must allow DNS, the database, the Kubernetes API, OIDC issuers and the hosts of checks.
  egress: []

# For the API only. Health and metrics have a Service of their own, which stays in the cluster.
service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  # The Secret with the host's certificate.
  tlsSecret: ""
  # Allows an Ingress without one. If a load balancer ends TLS, also give its https URL as advertiseUrl.
  allowPlainHttp: false
  # Agents hold a WebSocket, watches and logs are streams, and the server limits bodies itself.
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: "0"

# Needs the Gateway API, 1.4 or later for the BackendTLSPolicy.
httpRoute:
  enabled: false
  # Each names an HTTPS listener, as in {name: public, namespace: gateways, sectionName: https}.
  parentRefs: []
  hostnames: []
  # Allows a parent with no listener named. The server's URL is then http, unless advertiseUrl is set.
  allowPlainHttp: false
  annotations: {}
  # None, since agents hold a WebSocket, and watches and logs are streams. null for a Gateway that lacks the field.
  timeouts: {request: 0s}
  # The BackendTLSPolicy, by which the Gateway speaks TLS to the server and checks its certificate.
  backendTLS:
    enabled: true
    # For tls.existingSecret: a name in its certificate, and a ConfigMap with "ca.crt".
    # Default: the first of hostnames, and the system's CAs.
    hostname: ""
    caConfigMap: ""

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  relabelings: []
  # Default: trusts the generated CA. With tls.existingSecret, scrapes are encrypted but not verified until this is set.
  tlsConfig: {}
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
# A value that looks like it holds a password goes into a Secret.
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
