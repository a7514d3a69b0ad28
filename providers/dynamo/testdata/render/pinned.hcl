graph "g" {
  api_version = "v1alpha1"
  image       = "i:1"
  pvcs        = ["models"]
  patch       = { spec = { labels = { team = "a" } } }

  frontend "Frontend" {
    command = ["bash", "-lc"]
    script  = "serve"
    patch   = { globalDynamoNamespace = true }
    mount "/models" { claim = "models" }
    ingress {
      host       = "chat"
      class      = "nginx"
      tls_secret = "tls"
      gateway    = "istio/gateway"
    }
  }
}
