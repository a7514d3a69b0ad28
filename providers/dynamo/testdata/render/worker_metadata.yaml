apiVersion: nvidia.com/v1alpha1
kind: DynamoWorkerMetadata
metadata:
  name: mistral-0-worker-h8w2n-engine-0
  namespace: ns
spec:
  data:
    endpoints:
      workers/backend/generate/e6ab7fdafe2dd:
        component: backend
        endpoint: generate
        instance_id: 4057988141671133
        namespace: workers
        transport:
          tcp: 10.0.0.1:9000/e6ab7fdafe2dd/generate
        type: Endpoint
    event_channels:
      namespace/workers/component/backend/endpoint/generate/topic/a%2Eb%2Fc/7fffffffffffffff:
        component: backend
        instance_id: 9223372036854775807
        namespace: workers
        scope:
          endpoint:
            component: backend
            name: generate
            namespace: workers
          kind: endpoint
        topic: a.b/c
        transport:
          config:
            xpub_endpoints:
            - tcp://broker:2
            xsub_endpoints:
            - tcp://broker:1
          kind: ZmqBroker
        type: EventChannel
      namespace/workers/component/backend/topic/kv-events/2a:
        component: backend
        instance_id: 42
        namespace: workers
        scope:
          component: backend
          kind: component
          namespace: workers
        topic: kv-events
        transport:
          config:
            endpoint: tcp://worker:5555
          kind: Zmq
        type: EventChannel
      namespace/workers/topic/namespace-events/2b:
        component: ""
        instance_id: 43
        namespace: workers
        scope:
          kind: namespace
          name: workers
        topic: namespace-events
        transport:
          config:
            subject_prefix: namespace.workers
          kind: Nats
        type: EventChannel
    event_sources:
      namespace/workers/component/backend/endpoint/generate/topic/kv-events/1fffffffffffff:
        metadata:
          dp_rank: 0
        publisher_id: 9007199254740991
        scope:
          endpoint:
            component: backend
            name: generate
            namespace: workers
          kind: endpoint
        topic: kv-events
        type: EventSource
    model_cards:
      workers/backend/generate/e6ab7fdafe2dd:
        card_json:
          context_length: 32768
          display_name: mistral
        component: backend
        endpoint: generate
        instance_id: 4057988141671133
        namespace: workers
        type: Model
      workers/backend/generate/e6ab7fdafe2dd/sql:
        card_json:
          display_name: sql
        component: backend
        endpoint: generate
        instance_id: 4057988141671133
        model_suffix: sql
        namespace: workers
        type: Model
