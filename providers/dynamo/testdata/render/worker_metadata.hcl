worker_metadata "w" {
  pod              = "mistral-0-worker-h8w2n"
  container        = "engine-0"
  dynamo_namespace = "workers"

  endpoint "generate" { tcp = "10.0.0.1:9000" }
  model_card "mistral" { card = { context_length = 32768 } }
  model_card "sql" { suffix = "sql" }
  event_channel "kv-events" {
    instance_id = 42
    zmq         = "tcp://worker:5555"
  }
  event_channel "namespace-events" {
    component   = ""
    instance_id = 43
    nats        = "namespace.workers"
  }
  event_channel "a.b/c" {
    endpoint       = "generate"
    instance_id    = 9223372036854775807
    xsub_endpoints = ["tcp://broker:1"]
    xpub_endpoints = ["tcp://broker:2"]
  }
  event_source "kv-events" {
    endpoint     = "generate"
    publisher_id = 9007199254740991
    metadata     = { dp_rank = 0 }
  }
}
