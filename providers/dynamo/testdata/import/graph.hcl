stack {
  name      = "s"
  namespace = "llm"
}

graph "chat" {
  api_version = "v1alpha1"
  backend     = "vllm"
  pvcs        = ["models"]
  image       = "vllm:1"

  defaults {
    gpus     = 2
    env_from = ["hf"]
    env      = { A = "1" }
    mount "/models" { claim = "models" }
  }

  frontend "Frontend" { script = "serve $${PORT}" }

  worker "Prefill" {
    role    = "prefill"
    command = ["python3", "-m", "dynamo.vllm"]
    args    = ["--z", "--a"]
  }

  worker "Decode" {
    role            = "decode"
    env             = { B = "2" }
    model           = "org/m"
    tensor_parallel = 2
    flags           = { kv-transfer-config = false, max-model-len = 8192 }
    patch           = { resources = { requests = { memory = "1024Mi" } } }
  }
}
