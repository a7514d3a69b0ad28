graph "chat" {
  backend = "vllm"
  model   = "org/small"
  image   = "registry.example/runtime:1.2.0"

  frontend "frontend" {}
  worker "decode" {
    replicas = 2
    gpus     = 1
    env      = { LOG = "info", ZONE = "a" }
  }
}
