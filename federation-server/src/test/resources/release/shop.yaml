# Every kind of service, a Job and their companions. A real control plane accepts all of it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-settings}
data: {greeting: "Grüße 👋", retries: "3"}
---
apiVersion: v1
kind: Secret
metadata: {name: shop-login}
stringData: {password: not-a-real-one}
---
apiVersion: v1
kind: Service
metadata: {name: shop-web}
spec:
  selector: {app: shop-web}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shop-uploads}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop-web, labels: {app: shop-web, team: shop}}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop-web}}
  template:
    metadata: {labels: {app: shop-web}}
    spec:
      serviceAccountName: shop
      containers:
        - name: web
          image: web:1
          ports: [{containerPort: 8080}]
          envFrom: [{configMapRef: {name: shop-settings}}, {secretRef: {name: shop-login}}]
          resources: {requests: {cpu: 0.1, memory: 64Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop-worker}
spec:
  selector: {matchLabels: {app: shop-worker}}
  template:
    metadata: {labels: {app: shop-worker}}
    spec:
      containers: [{name: worker, image: "worker:1", resources: {requests: {cpu: 100m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop-worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop-worker}
  maxReplicas: 5
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: shop-db}
spec:
  serviceName: shop-db
  selector: {matchLabels: {app: shop-db}}
  template:
    metadata: {labels: {app: shop-db}}
    spec:
      containers: [{name: db, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: shop-cache}
spec:
  selector: {matchLabels: {app: shop-cache}}
  template:
    metadata: {labels: {app: shop-cache}}
    spec:
      containers: [{name: cache, image: "cache:1"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: shop-logs}
spec:
  selector: {matchLabels: {app: shop-logs}}
  template:
    metadata: {labels: {app: shop-logs}}
    spec:
      containers: [{name: logs, image: "logs:1"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: shop-report}
spec:
  schedule: 0 0 29 2 *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: report, image: "report:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: shop-import}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: import, image: "import:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: shop-probe}
spec:
  restartPolicy: Never
  containers: [{name: probe, image: "probe:1"}]
