server:
  # Default: a release named federation-server in this namespace, with the CA in its ConfigMap federation-server-ca.
  url: ""
  # Allows an http URL, to which the token and all Secrets travel unencrypted. The default URL is then http.
  allowPlainHttp: false

# The cluster's agent token. A changed Secret is read at the next connection.
token:
  # Default: the Deployment's name and "-token", which is what `fedctl cluster join` creates.
  existingSecret: ""
  key: token
  # Makes the chart create that Secret. Helm stores this value with the release.
  value: ""

# The certificates to trust for the server, in place of the JVM's. Set one of the first three.
ca:
  pem: ""
  existingSecret: ""
  existingConfigMap: ""
  key: ca.crt

# An HTTP proxy to the server. The API server is always reached directly.
proxy:
  url: ""
  # Holds the URL. One in "url" that has a password goes into a Secret too, but Helm stores it with the release.
  existingSecret: ""
  key: url
  noProxy: []

# The only namespaces that the agent has the right to write to. They must exist.
# Empty: it may write to all, and create them.
namespaces: []
# Instead of that list: names, or prefixes that end in *. RBAC has no prefixes, so only the agent enforces these.
namespacePatterns: []
# Names or prefixes that get no work in any case. The release's own namespace is always added.
deniedNamespaces: [kube-*, openshift, openshift-*]
# The Pod Security level of the federation's pods, in namespaces on which you have set no level of your own.
podSecurity: baseline
# What a bundle may have only if you allow it.
allow:
  # system-node-critical and system-cluster-critical, whose pods evict any other.
  systemPriorityClasses: false
  # A Service's externalIPs, which can take the cluster's traffic to any address.
  externalIPs: false
  # What a bundle may put on a Namespace that the agent creates: keys, or prefixes that end in *.
  namespaceLabels: []
  namespaceAnnotations: []

# What a bundle may hold. Take a kind out, and the right to write it goes too. Pods stay writable, for dry runs.
kinds:
  - Pod
  - Job.batch
  - CronJob.batch
  - Deployment.apps
  - ReplicaSet.apps
  - StatefulSet.apps
  - DaemonSet.apps
  - ConfigMap
  - Secret
  - Service
  - ServiceAccount
  - PersistentVolumeClaim
  - PodDisruptionBudget.policy
  - HorizontalPodAutoscaler.autoscaling
  - Ingress.networking.k8s.io
  - NetworkPolicy.networking.k8s.io
# Other namespaced kinds, as in {kind: Certificate, group: cert-manager.io, resource: certificates}.
extraKinds: []

rbac:
  create: true
  # Reading the logs of pods.
  logs: true
  # Watching KeptnWorkloadVersions, for `keptn` checks that name this cluster.
  keptn: false

# The pods with which a candidate reserves room.
standIns:
  # Default: Kubernetes' pause image.
  image: ""
  priorityClass:
    name: federation-stand-in
    # One that exists and is not this release's is left as it is.
    create: true
    # Default: the value of the cluster's default class, or 0. Kubernetes lets nobody change it later.
    value: null

# Admits only the port for health and metrics. Lists are as in a NetworkPolicy.
networkPolicy:
  enabled: true
  # Empty: any pod in the cluster.
  metricsFrom: []
  # Empty: no limit. Rules must allow DNS, the Kubernetes API, and the server or the proxy.
  egress: []

# Needs the Prometheus Operator.
podMonitor:
  enabled: false
  labels: {}
  interval: 30s
  relabelings: []

# 0 stops it and keeps everything else.
replicas: 1

image:
  # Where you pushed the images, with any path below the host. Empty: the nodes have the image already.
  registry: ""
  repository: cluster-agent
  # Default: the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# "text", or JSON lines as "ecs", "logstash" or "gelf".
logFormat: text

# The heap is a share of the memory limit.
javaOptions: -XX:MaxRAMPercentage=50 -Xms32m -Xmn8m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:+ExitOnOutOfMemoryError
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 512Mi}

probes:
  startup: {periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 90}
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
