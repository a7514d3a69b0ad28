apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata:
  annotations:
    nvidia.com/dynamo-discovery-backend: etcd
  name: g
  namespace: ns
spec:
  backendFramework: sglang
  components:
  - modelRef:
      name: org/m
    multinode:
      nodeCount: 2
    name: Prefill
    podTemplate:
      spec:
        containers:
        - args:
          - --model-path
          - org/m
          - --served-model-name
          - m
          - --tp
          - "8"
          - --disaggregation-mode
          - prefill
          - --disaggregation-transfer-backend
          - nixl
          - --disaggregation-bootstrap-port
          - "12345"
          - --load-format
          - remote_instance
          - --remote-instance-weight-loader-backend
          - modelexpress
          - --modelexpress-config
          - '{"transport":"nixl"}'
          - --host
          - '::'
          command:
          - python3
          - -m
          - dynamo.sglang
          env:
          - name: MODEL_EXPRESS_NO_SHARED_STORAGE
            value: "1"
          - name: MODEL_EXPRESS_URL
            value: mx:8001
          - name: MX_SERVER_ADDRESS
            value: mx:8001
          image: sglang:1
          name: main
          resources:
            limits:
              nvidia.com/gpu: "4"
    type: prefill
  - experimental:
      checkpoint:
        identity:
          backendFramework: sglang
          dtype: fp8
          model: org/m
    modelRef:
      name: org/m
    name: Decode
    podTemplate:
      spec:
        containers:
        - args:
          - --model-path
          - org/m
          - --served-model-name
          - m
          - --disaggregation-mode
          - decode
          - --disaggregation-transfer-backend
          - nixl
          - --disaggregation-bootstrap-port
          - "12345"
          - --host
          - 0.0.0.0
          - --load-format
          - remote_instance
          - --remote-instance-weight-loader-backend
          - modelexpress
          - --modelexpress-config
          - '{"transport":"nixl"}'
          command:
          - python3
          - -m
          - dynamo.sglang
          env:
          - name: MODEL_EXPRESS_NO_SHARED_STORAGE
            value: "1"
          - name: MODEL_EXPRESS_URL
            value: mx:8001
          - name: Z
            value: "1"
          - name: MX_SERVER_ADDRESS
            value: other:1
          image: sglang:1
          name: main
    type: decode
  restart:
    id: "7"
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  annotations:
    nvidia.com/dynamo-discovery-backend: etcd
  name: g
  namespace: ns
spec:
  backendFramework: sglang
  restart:
    id: "7"
  services:
    Decode:
      checkpoint:
        enabled: true
        identity:
          backendFramework: sglang
          dtype: fp8
          model: org/m
      componentType: worker
      envs:
      - name: MODEL_EXPRESS_NO_SHARED_STORAGE
        value: "1"
      - name: MODEL_EXPRESS_URL
        value: mx:8001
      - name: Z
        value: "1"
      - name: MX_SERVER_ADDRESS
        value: other:1
      extraPodSpec:
        mainContainer:
          args:
          - --model-path
          - org/m
          - --served-model-name
          - m
          - --disaggregation-mode
          - decode
          - --disaggregation-transfer-backend
          - nixl
          - --disaggregation-bootstrap-port
          - "12345"
          - --host
          - 0.0.0.0
          - --load-format
          - remote_instance
          - --remote-instance-weight-loader-backend
          - modelexpress
          - --modelexpress-config
          - '{"transport":"nixl"}'
          command:
          - python3
          - -m
          - dynamo.sglang
          image: sglang:1
      modelRef:
        name: org/m
      subComponentType: decode
    Prefill:
      componentType: worker
      envs:
      - name: MODEL_EXPRESS_NO_SHARED_STORAGE
        value: "1"
      - name: MODEL_EXPRESS_URL
        value: mx:8001
      - name: MX_SERVER_ADDRESS
        value: mx:8001
      extraPodSpec:
        mainContainer:
          args:
          - --model-path
          - org/m
          - --served-model-name
          - m
          - --tp
          - "8"
          - --disaggregation-mode
          - prefill
          - --disaggregation-transfer-backend
          - nixl
          - --disaggregation-bootstrap-port
          - "12345"
          - --load-format
          - remote_instance
          - --remote-instance-weight-loader-backend
          - modelexpress
          - --modelexpress-config
          - '{"transport":"nixl"}'
          - --host
          - '::'
          command:
          - python3
          - -m
          - dynamo.sglang
          image: sglang:1
      modelRef:
        name: org/m
      multinode:
        nodeCount: 2
      resources:
        limits:
          gpu: "4"
      subComponentType: prefill
---
apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata:
  name: v
  namespace: ns
spec:
  backendFramework: vllm
  components:
  - modelRef:
      name: org/m
    name: w
    podTemplate:
      spec:
        containers:
        - args:
          - --model
          - org/m
          - --served-model-name
          - m
          - --config
          - /etc/dynamo/engine/engine.yaml
          - --load-format
          - modelexpress
          command:
          - python3
          - -m
          - dynamo.vllm
          env:
          - name: MODEL_EXPRESS_NO_SHARED_STORAGE
            value: "1"
          - name: MODEL_EXPRESS_URL
            value: mx:8001
          - name: MX_SERVER_ADDRESS
            value: mx:8001
          - name: VLLM_PLUGINS
            value: modelexpress
          image: vllm:1
          name: main
          volumeMounts:
          - mountPath: /etc/dynamo/engine
            name: engine-config
            readOnly: true
        volumes:
        - configMap:
            name: v-w-7f8a87b6
          name: engine-config
    type: worker
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: v
  namespace: ns
spec:
  backendFramework: vllm
  services:
    w:
      componentType: worker
      envs:
      - name: MODEL_EXPRESS_NO_SHARED_STORAGE
        value: "1"
      - name: MODEL_EXPRESS_URL
        value: mx:8001
      - name: MX_SERVER_ADDRESS
        value: mx:8001
      - name: VLLM_PLUGINS
        value: modelexpress
      extraPodSpec:
        mainContainer:
          args:
          - --model
          - org/m
          - --served-model-name
          - m
          - --config
          - /etc/dynamo/engine/engine.yaml
          - --load-format
          - modelexpress
          command:
          - python3
          - -m
          - dynamo.vllm
          image: vllm:1
          volumeMounts:
          - mountPath: /etc/dynamo/engine
            name: engine-config
            readOnly: true
        volumes:
        - configMap:
            name: v-w-7f8a87b6
          name: engine-config
      modelRef:
        name: org/m
---
apiVersion: v1
data:
  engine.yaml: |
    # as written
    max-model-len: 8
kind: ConfigMap
metadata:
  name: v-w-7f8a87b6
  namespace: ns
