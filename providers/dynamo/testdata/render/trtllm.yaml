apiVersion: nvidia.com/v1alpha1
kind: DynamoModel
metadata:
  name: m
  namespace: ns
spec:
  baseModelName: org/m
  modelName: org/m
  modelType: base
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: m-cache
  namespace: ns
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: m-download
  namespace: ns
spec:
  backoffLimit: 3
  template:
    spec:
      containers:
      - args:
        - |
          set -eu
          command -v hf >/dev/null || pip install --no-cache-dir huggingface_hub==1.11.0
          exec hf download ${MODEL_REVISION:+"--revision=$MODEL_REVISION"} -- "$MODEL_NAME"
        command:
        - /bin/sh
        - -c
        env:
        - name: HF_HOME
          value: /hf
        - name: MODEL_NAME
          value: org/m
        - name: MODEL_REVISION
          value: abc123
        envFrom:
        - secretRef:
            name: hf-token-secret
        image: tools:1
        name: download
        volumeMounts:
        - mountPath: /hf
          name: cache
      restartPolicy: Never
      volumes:
      - name: cache
        persistentVolumeClaim:
          claimName: m-cache
---
apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata:
  name: g
  namespace: ns
spec:
  backendFramework: trtllm
  components:
  - modelRef:
      name: org/m
      revision: abc123
    name: Prefill
    podTemplate:
      spec:
        containers:
        - args:
          - --model-path
          - org/m
          - --revision
          - abc123
          - --override-engine-args
          - '{"revision":"abc123"}'
          - --disaggregation-mode
          - prefill
          - --extra-engine-args
          - /etc/dynamo/engine/engine.yaml
          command:
          - python3
          - -m
          - dynamo.trtllm
          env:
          - name: HF_HOME
            value: /hf
          - name: MODEL_EXPRESS_URL
            value: mx:8001
          - name: MX_SERVER_ADDRESS
            value: mx:8001
          envFrom:
          - secretRef:
              name: hf-token-secret
          image: trtllm:1
          name: main
          volumeMounts:
          - mountPath: /hf
            name: m-cache
          - mountPath: /etc/dynamo/engine
            name: engine-config
            readOnly: true
        volumes:
        - name: m-cache
          persistentVolumeClaim:
            claimName: m-cache
        - configMap:
            name: g-prefill-0e0c2f59
          name: engine-config
    type: prefill
  - name: Decode
    podTemplate:
      spec:
        containers:
        - args:
          - --model-path
          - /models/local
          - --tensor-parallel-size
          - "2"
          - --disaggregation-mode
          - decode
          - --extra-engine-args
          - /etc/dynamo/engine/engine.yaml
          command:
          - python3
          - -m
          - dynamo.trtllm
          image: trtllm:1
          name: main
          resources:
            limits:
              nvidia.com/gpu: "2"
          volumeMounts:
          - mountPath: /etc/dynamo/engine
            name: engine-config
            readOnly: true
        volumes:
        - configMap:
            name: g-decode-676880e0
          name: engine-config
    type: decode
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: g
  namespace: ns
spec:
  backendFramework: trtllm
  services:
    Decode:
      componentType: worker
      extraPodSpec:
        mainContainer:
          args:
          - --model-path
          - /models/local
          - --tensor-parallel-size
          - "2"
          - --disaggregation-mode
          - decode
          - --extra-engine-args
          - /etc/dynamo/engine/engine.yaml
          command:
          - python3
          - -m
          - dynamo.trtllm
          image: trtllm:1
          volumeMounts:
          - mountPath: /etc/dynamo/engine
            name: engine-config
            readOnly: true
        volumes:
        - configMap:
            name: g-decode-676880e0
          name: engine-config
      resources:
        limits:
          gpu: "2"
      subComponentType: decode
    Prefill:
      componentType: worker
      envFromSecret: hf-token-secret
      envs:
      - name: HF_HOME
        value: /hf
      - name: MODEL_EXPRESS_URL
        value: mx:8001
      - name: MX_SERVER_ADDRESS
        value: mx:8001
      extraPodSpec:
        mainContainer:
          args:
          - --model-path
          - org/m
          - --revision
          - abc123
          - --override-engine-args
          - '{"revision":"abc123"}'
          - --disaggregation-mode
          - prefill
          - --extra-engine-args
          - /etc/dynamo/engine/engine.yaml
          command:
          - python3
          - -m
          - dynamo.trtllm
          image: trtllm:1
          volumeMounts:
          - mountPath: /hf
            name: m-cache
          - mountPath: /etc/dynamo/engine
            name: engine-config
            readOnly: true
        volumes:
        - name: m-cache
          persistentVolumeClaim:
            claimName: m-cache
        - configMap:
            name: g-prefill-0e0c2f59
          name: engine-config
      modelRef:
        name: org/m
        revision: abc123
      subComponentType: prefill
---
apiVersion: v1
data:
  engine.yaml: |
    cache_transceiver_config:
      backend: UCX
    checkpoint_format: MX
    kv_cache_config:
      free_gpu_memory_fraction: 0.85
    max_batch_size: 1
    mx_config:
      server_url: mx:8001
kind: ConfigMap
metadata:
  name: g-prefill-0e0c2f59
  namespace: ns
---
apiVersion: v1
data:
  engine.yaml: |
    cache_transceiver_config:
      backend: UCX
    kv_cache_config:
      free_gpu_memory_fraction: 0.85
    max_batch_size: 8
kind: ConfigMap
metadata:
  name: g-decode-676880e0
  namespace: ns
