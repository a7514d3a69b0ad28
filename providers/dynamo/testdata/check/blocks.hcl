secret "far" {
  namespace = "other"
  data      = { k = "value" }
}
model "base" { source = "org/m" }
model "adapter" {
  base     = model.base # error: Base is not prepared for adapters
  source   = "s3://b/a"
  revision = "r" # error: Not for an adapter
}
model "uri" {
  base   = "org/m"
  source = "gs://b/a" # error: Invalid source
}
model "no_size" {
  source = "/local"
  token  = model.base # error: Invalid secret
  cache { # error: Missing size
    download = true # error: Nothing to download
  }
}
model "both" {
  source   = "org/m"
  register = false
  patch    = { spec = {} } # error: Nothing to patch
  cache {
    claim = "c"
    size  = "1Gi" # error: The claim exists already
  }
}
model "size" {
  name   = "a-name-that-is-too-long-for-the-label-which-a-job-puts-on-pods"
  source = "org/m"
  cache { # error: Name too long
    size = "1GB" # error: Invalid size
  }
}
graph "unpinned" {
  patch = { spec = {} } # error: patch needs api_version
  defaults {
    patch = { replicas = 1 } # error: patch needs api_version
  }
  frontend "f" {
    ingress { host = "h" } # error: ingress needs api_version
  }
  worker "f" {} # error: Duplicate component
  worker "a" { # error: Missing backend
    model = "org/m"
  }
  worker "b" {
    model = model.adapter # error: Invalid model
  }
}
graph "attributes" {
  backend = "trtllm"
  worker "a" {
    command = ["run"]
    flags   = { a = 1 } # error: flags has no command line to go on
    args    = ["x"]
    script  = "y" # error: Both script and args
    nodes   = 0 # error: Invalid nodes
  }
  worker "b" {
    flags = {
      "a=1" = true # error: Invalid flag
    }
    env_from      = [secret.far] # error: Reference across namespaces
    engine_config = "- a list" # error: Invalid engine_config
    gpus          = 2 # error: Two GPU counts
    resources { limits = { gpu = 4 } }
    mount "/m" {} # error: Invalid mount
    checkpoint { # error: Incomplete checkpoint
      storage = "s3://endpoint/bucket/prefix" # warning: Checkpoint storage is not implemented
    }
  }
  worker "c" {
    gpus = 4
    engine_config = {
      tensor_parallel_size = 8 # error: Too few GPUs
    }
  }
}
graph "storage" {
  worker "w" {
    checkpoint { storage = "oci://registry" } # error: Invalid storage
  }
}
worker_metadata "w" {
  pod  = "p"
  name = "other" # error: Invalid name
  endpoint "e" {} # error: Missing Dynamo namespace # error: Invalid transport
  event_channel "c" { namespace = "n" } # error: Invalid transport
  event_source "a" {
    namespace    = "n"
    publisher_id = 9007199254740992 # error: Invalid publisher_id
  }
  event_source "b" { namespace = "n" }
  event_source "c" { # error: Duplicate event_source
    namespace = "n"
    topic     = "b"
  }
}
