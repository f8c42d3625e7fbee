# Every field that bears on placing. No cluster has what it asks for.
apiVersion: v1
kind: Service
metadata: {name: demanding}
spec:
  selector: {app: demanding}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: demanding, labels: {app: demanding}}
spec:
  replicas: 2
  selector: {matchLabels: {app: demanding}}
  template:
    metadata: {labels: {app: demanding}}
    spec:
      runtimeClassName: sandbox
      priorityClassName: high
      overhead: {cpu: 100m}
      resources: {requests: {cpu: 4}, limits: {cpu: 8}}
      nodeSelector: {disk: ssd}
      tolerations: [{key: dedicated, value: db, effect: NoSchedule}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: generation, operator: Gt, values: ["2"]}
                  - {key: generation, operator: Lt, values: ["9"]}
                matchFields: [{key: metadata.name, operator: NotIn, values: [n0]}]
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: cache}}
              namespaces: [other]
              namespaceSelector: {matchLabels: {team: shop}}
              topologyKey: topology.kubernetes.io/zone
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: demanding}}
              topologyKey: kubernetes.io/hostname
      topologySpreadConstraints:
        - labelSelector: {matchLabels: {app: demanding}}
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          maxSkew: 2
          minDomains: 2
          nodeTaintsPolicy: Honor
      initContainers:
        - {name: prepare, image: app, resources: {requests: {cpu: 1}}}
        - {name: proxy, image: app, restartPolicy: Always, resources: {requests: {cpu: 1}}}
      containers:
        - name: main
          image: app
          ports: [{containerPort: 53, hostPort: 53, hostIP: 10.0.0.1, protocol: UDP}]
          resources: {requests: {cpu: 1}, limits: {cpu: 2, nvidia.com/gpu: 1}}
      volumes: [{name: shared, persistentVolumeClaim: {claimName: shared}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: fast
        accessModes: [ReadWriteOnce]
        volumeMode: Block
        volumeName: disk-1
        selector: {matchLabels: {tier: gold}}
        resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: demanding}
spec:
  nodeName: n9
  activeDeadlineSeconds: 600
  restartPolicy: Never
  containers: [{name: main, image: app}]
---
apiVersion: federation.dev/v1
kind: Placement
metadata: {labels: {team: shop}}
spec:
  tolerations: [{key: spot, value: "yes", effect: NoSchedule}]
  strategy: LeastLoaded
  permit: {holdFor: 20m, timeout: 3h}
  giveUpAfter: 48h
  failover: true
  rollout: {maxConcurrent: 2, progressDeadline: 1h}
  overrides:
    # A cluster that both select cannot have the same field removed twice.
    - target: {kind: StatefulSet}
      clusterSelector:
        matchExpressions: [{key: env, operator: In, values: [prod]}, {key: edge, operator: DoesNotExist}]
      patch: [{op: remove, path: /spec/template/spec/nodeSelector}]
    - target: {kind: StatefulSet}
      clusterSelector:
        matchExpressions: [{key: tier, operator: NotIn, values: [free]}, {key: gpu, operator: Exists}]
      patch: [{op: remove, path: /spec/template/spec/nodeSelector}]
