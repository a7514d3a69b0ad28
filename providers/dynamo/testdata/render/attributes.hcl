graph "g" {
  backend            = "vllm"
  image              = "base:1"
  env                = { B = "$(C)", C = true, A = field("metadata.uid") }
  image_pull_secrets = ["a", "a"]

  defaults {
    image_pull_secrets = ["b", "a", "b"]
    gpus               = 1
    env                = { KEPT = 1, DROPPED = 1 }
    node_selector      = { pool = "gpu" }
    flags              = { kept = true, dropped = true }
    container_patch    = { securityContext = { runAsUser = 0 } }
    resources { requests = { cpu = 0.5, memory = "1024Mi" } }
    mount "/data" { claim = "data.v1" }
  }
  worker "flags" {
    model    = "org/m"
    gpu_type = "amd.com/gpu"
    env      = { DROPPED = null, KEY = secret_key("keys", "k") }
    env_from = ["one", { configMapRef = { name = "two" } }]
    flags    = { dropped = false, model = "other", sizes = [1, 2], json = { b = "<", a = [1] }, "-q" = true }

    node_selector   = { zone = "a" }
    tolerations     = [{ key = "gpu", operator = "Exists", value = null }]
    container_patch = { securityContext = { runAsGroup = 0 } }
    pod_patch = {
      resourceClaims = [{ name = "channel", resourceClaimTemplateName = "t" }]
      containers     = [{ name = "main", tty = true }, { name = "side", image = "side:1" }]
    }
    resources {
      requests = { cpu = 2, gpu = 1 }
      limits   = { "rdma/ib" = 2 }
      claims   = ["channel"]
    }
    mount "/config" {
      config_map = "data.v1"
      read_only  = true
    }
    mount "/key" {
      secret   = "keys"
      sub_path = "k"
    }
  }
  worker "script" {
    gpus          = 0
    replicas      = 0
    shared_memory = 0
    working_dir   = "/work"
    container_env = { KEPT = 2 }
    script        = "exec python3 -m dynamo.vllm --model \"$MODEL\"\n"
    checkpoint { ref = "warm" }
  }
  frontend "plain" {}
  component "planner" {
    type  = "planner"
    flags = { config = { mode = "disagg" } }
  }
  component "epp" {
    type       = "epp"
    image      = "epp:1"
    command    = ["/epp"]
    args       = ["--v", 4]
    epp_config = { configMapRef = { name = "epp", key = "config.yaml" } }
  }
}
