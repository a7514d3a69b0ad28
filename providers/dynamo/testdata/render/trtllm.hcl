model "m" {
  source   = "org/m"
  revision = "abc123"
  token    = "hf-token-secret"
  cache {
    size         = "1024Mi"
    path         = "/hf"
    access_modes = ["ReadWriteOnce"]
    image        = "tools:1"
  }
  modelexpress {
    url = "mx:8001"
    p2p = true
  }
}

graph "g" {
  backend = "trtllm"
  model   = model.m
  image   = "trtllm:1"

  defaults {
    engine_config = { max_batch_size = 8, cache_transceiver_config = { backend = "UCX" }, kv_cache_config = { free_gpu_memory_fraction = 0.85 } }
  }
  worker "Prefill" {
    role          = "prefill"
    engine_config = { max_batch_size = 1 }
  }
  worker "Decode" {
    role            = "decode"
    model           = "/models/local"
    gpus            = 2
    tensor_parallel = 2
  }
}
