graph "empty" {} # error: Wrong number of components
graph "long" {
  name  = "a-graph-name-of-exactly-forty-two-letterss" # warning: Graph name too long
  image = "i"
  frontend "f" {}
}
graph "too_long" {
  name  = "a-graph-name-of-exactly-forty-two-lettersx" # error: Graph name too long
  image = "i"
  frontend "a-component-name-that-grove-refuses-too" {} # error: Component name too long # error: Component name too long for Grove
}
graph "g" {
  backend    = "vllm"
  image      = "i"
  restart_id = "" # error: Missing id
  annotations = {
    "nvidia.com/dynamo-kube-discovery-mode"        = "node" # error: Invalid annotation
    "nvidia.com/vllm-distributed-executor-backend" = "RAY"
    "nvidia.com/dynamo-operator-origin-version"    = "new" # error: Invalid annotation
  }
  frontend "a_b" {} # error: Invalid component name
  frontend "F" {
    image         = "<your-registry>/i" # warning: Placeholder in image
    shared_memory = "8GB" # error: Invalid quantity
    pod_patch = {
      hostIpc = true # error: Unknown field
    }
    container_patch = {
      tty = "yes" # error: Wrong type
    }
  }
  frontend "f" {} # error: Duplicate component
  worker "tensor" {
    gpus            = 4
    tensor_parallel = 8 # error: Too few GPUs
  }
  worker "nodes" {
    gpus            = 4
    nodes           = 2
    tensor_parallel = 8
  }
  worker "pipeline" {
    gpus = 4
    flags = {
      pipeline_parallel_size = 8 # error: Too few GPUs
    }
  }
  worker "script" {
    gpus   = 1
    script = "python3 -m dynamo.vllm \\\n --tensor-parallel-size=2" # error: Too few GPUs
  }
  worker "none" {
    tensor_parallel = 2 # warning: Parallelism without GPUs
  }
  worker "module" {
    command = ["python3", "-m", "dynamo.sglang"] # error: Command contradicts the backend
    resources {
      requests = { cpu = 2 } # error: Request does not fit the limit
      limits   = { cpu = 1 }
      claims   = ["c"] # warning: Missing resource claim
    }
  }
  component "typo" {
    type = "planer" # error: Invalid type
  }
  component "epp" { # error: Invalid epp
    type     = "epp"
    replicas = 2 # error: Invalid epp
  }
}
graph "prefill" {
  worker "p" { # warning: Missing image # warning: Missing command
    role = "prefill" # warning: Prefill without decode
  }
}
graph "features" {
  api_version = "v1beta1"
  backend     = "sglang"
  image       = "i"
  patch = { spec = {
    restart            = { id = "1", strategy = { type = "Parallel", order = ["a"] } } # error: Invalid restart order # error: Invalid restart order
    topologyConstraint = { packDomain = "Rack" } # error: Missing clusterTopologyName # error: Invalid packDomain
    experimental = { kvTransferPolicy = {
      domain          = "zone"
      labelKey        = "a b" # error: Invalid labelKey
      preferredWeight = 0.5 # error: Invalid preferredWeight
    } }
  } }
  worker "a" {
    patch = { experimental = { gpuMemoryService = {} } } # error: Invalid gpuMemoryService
  }
  worker "b" {
    gpus  = 1
    patch = { experimental = { gpuMemoryService = { mode = "InterPod" } } } # error: Invalid gpuMemoryService
  }
  worker "c" {
    gpus  = 1
    patch = { experimental = { gpuMemoryService = {}, failover = {} } } # error: Invalid failover
  }
  worker "d" {
    patch = {
      frontendSidecar = "side" # error: Missing sidecar
      eppConfig       = { config = {} } # error: Not an epp
      multinode       = { nodeCount = 1 } # error: Invalid nodeCount
      replicas        = -1 # error: Invalid replicas
    }
  }
}
