secret "hf" {
  data     = { port = 8080 }
  from_env = ["HF_TOKEN"]
  type     = "example.com/token"
}

manifest "settings" {
  object = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "engine", labels = { version = 2 } }
    data       = { threads = 4, unset = null }
  }
}

manifest "app" {
  labels = { settings = manifest.settings.name }
  yaml   = <<-EOT
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 4
      selector: {matchLabels: &labels {app: web}}
      template:
        metadata: {labels: *labels}
        spec:
          affinity:
          containers:
          - name: web
            image: nginx
            args: [--threads, "2"]
            envFrom: [{secretRef: {name: login}}]
            resources: {limits: {nvidia.com/gpu: 2, cpu: 1000m}}
    ---
    ---
    apiVersion: v1
    kind: List
    items:
    - {apiVersion: v1, kind: Secret, metadata: {name: login}, data: {a: YQ==, b: YQ==}, stringData: {b: b}}
    - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: other}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "web:reader"}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: other}}
    - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}
  EOT
}
