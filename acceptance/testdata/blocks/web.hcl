manifest "web" {
  yaml = <<-EOT
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          nodeSelector: {runs: nowhere}
          containers:
          - name: web
            image: registry.example/web:1
            args: [serve, --quiet]
            env: [{name: A, value: a}, {name: B, value: b}]
  EOT
}
