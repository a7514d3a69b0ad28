manifest "claim" {
  yaml = <<-EOT
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      storageClassName: slow
      resources: {requests: {storage: 1Gi}}
  EOT
}
