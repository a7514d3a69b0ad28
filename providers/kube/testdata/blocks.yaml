---
apiVersion: v1
data:
  HF_TOKEN: aGZfY2FuYXJ5
  port: ODA4MA==
kind: Secret
metadata:
  name: hf
  namespace: ns
type: example.com/token
---
apiVersion: v1
data:
  threads: "4"
kind: ConfigMap
metadata:
  labels:
    version: "2"
  name: engine
  namespace: ns
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    settings: engine
  name: other
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    settings: engine
  name: web:reader
---
apiVersion: v1
data:
  a: YQ==
  b: Yg==
kind: Secret
metadata:
  labels:
    settings: engine
  name: login
  namespace: ns
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  labels:
    settings: engine
  name: data
  namespace: other
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 2Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    settings: engine
  name: web
  namespace: ns
spec:
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - args:
        - --threads
        - "2"
        envFrom:
        - secretRef:
            name: login
        image: nginx
        name: web
        resources:
          limits:
            cpu: 1000m
            nvidia.com/gpu: 2
---
apiVersion: v1
kind: Service
metadata:
  labels:
    settings: engine
  name: web
  namespace: ns
spec:
  ports:
  - port: 80
---
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    settings: engine
  name: once
  namespace: ns
spec:
  template:
    spec:
      containers:
      - image: i
        name: c
      restartPolicy: Never
