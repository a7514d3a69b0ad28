model "pinned" {
  source   = "org/m"
  revision = "abc"
}
secret "hf" { data = { token = "value" } }
model "uri" {
  source = "hf://org/m" # warning: Source is a URI
  token  = secret.hf # warning: Token is not passed
}
graph "trtllm" {
  backend = "trtllm"
  image   = "i:1"
  model   = model.pinned
  frontend "f" {
    flags = { router_mode = "kv", not_passed = false } # warning: Underscore in a flag
  }
  worker "a" {
    role = "prefill" # warning: No KV cache transfer
  }
  worker "b" { # warning: Revision is not passed
    role  = "decode"
    flags = { override-engine-args = { cache_transceiver_config = { backend = "UCX" } }, "trtllm.max_batch_size" = 1 }
  }
  worker "c" {
    role            = "decode"
    gpus            = 4
    tensor_parallel = 4
    engine_config   = "tensor_parallel_size: 2\ncache_transceiver_config: {backend: UCX}" # warning: Two parallel sizes
  }
}
graph "sglang" {
  backend = "sglang"
  worker "a" {
    gpus = 4
    engine_config = {
      tp-size        = 8 # error: Too few GPUs
      context_length = 1 # warning: Underscore in a flag
    }
  }
}
graph "vllm" {
  backend = "vllm"
  image   = "i:1"
  model   = model.pinned
  worker "a" {
    gpus            = 2
    tensor_parallel = 2
    engine_config   = { tensor_parallel_size = 8 }
    flags = {
      max_model_len        = 1
      dyn_tool_call_parser = "hermes" # warning: Underscore in a flag
    }
  }
}
graph "gpu" {
  worker "a" {
    gpu_type = "h100" # error: Invalid gpu_type
  }
}
