secret "hf" { from_env = ["HF_TOKEN"] }

model "llama" {
  source   = "RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic"
  revision = "ddb4128"
  token    = secret.hf
  lora     = true
  cache {
    size          = "100Gi"
    storage_class = "nfs"
  }
}

model "sql" {
  base   = model.llama
  source = "s3://loras/sql"
}

graph "chat" {
  backend = "vllm"
  model   = model.llama
  image   = "vllm-runtime:1.2.0"

  defaults {
    shared_memory = "80Gi"
    flags         = { gpu-memory-utilization = 0.9 }
  }
  frontend "frontend" {
    flags = { router-mode = "kv" }
  }
  worker "prefill" {
    role            = "prefill"
    replicas        = 2
    gpus            = 2
    tensor_parallel = 2
  }
  worker "decode" {
    role            = "decode"
    autoscaled      = true
    gpus            = 4
    tensor_parallel = 4
    pod_patch       = { hostIPC = true }
  }
}
