model_metadata "deepseek" {
  model       = "deepseek-ai/DeepSeek-V3"
  source_type = "weights"
  worker {
    rank          = 1
    status        = "Ready"
    nixl_metadata = base64encode("agent")
    grpc_endpoint = "10.0.0.1:6556"
    tensor "embed" {
      addr  = 139948187451390
      size  = 134217728
      dtype = "torch.bfloat16"
    }
    tensor "largest" {
      addr      = "18446744073709551615"
      size      = 18446744073709551615
      device_id = 4294967295
      dtype     = "torch.uint8"
    }
  }
}

model_metadata "named" {
  name  = "${model_metadata.deepseek.name}-${model_name("Org/Copy")}"
  model = "deepseek-ai/DeepSeek-V3"
}
