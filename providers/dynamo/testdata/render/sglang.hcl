model "m" {
  source      = "org/m"
  served_name = "m"
  register    = false
  modelexpress {
    url            = "mx:8001"
    p2p            = true
    shared_storage = false
  }
}

graph "g" {
  backend           = "sglang"
  model             = model.m
  image             = "sglang:1"
  discovery_backend = "etcd"
  restart_id        = 7

  worker "Prefill" {
    role            = "prefill"
    nodes           = 2
    gpus            = 4
    tensor_parallel = 8
    flags           = { host = "::" }
  }
  worker "Decode" {
    role = "decode"
    env  = [{ name = "Z", value = 1 }, { name = "MX_SERVER_ADDRESS", value = "other:1" }]
    checkpoint { dtype = "fp8" }
  }
}

graph "v" {
  backend = "vllm"
  model   = model.m
  image   = "vllm:1"
  worker "w" { engine_config = "# as written\nmax-model-len: 8\n" }
}
