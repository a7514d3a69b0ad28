apiVersion: nvidia.com/v1alpha1
kind: DynamoModel
metadata:
  name: llama
  namespace: ns
spec:
  baseModelName: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
  modelName: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
  modelType: base
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: llama-cache
  namespace: ns
spec:
  accessModes:
  - ReadWriteMany
  resources:
    requests:
      storage: 100Gi
  storageClassName: nfs
---
apiVersion: batch/v1
kind: Job
metadata:
  name: llama-download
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
          value: /model-cache
        - name: MODEL_NAME
          value: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
        - name: MODEL_REVISION
          value: ddb4128
        envFrom:
        - secretRef:
            name: hf
        image: python:3.12-slim
        name: download
        volumeMounts:
        - mountPath: /model-cache
          name: cache
      restartPolicy: Never
      volumes:
      - name: cache
        persistentVolumeClaim:
          claimName: llama-cache
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoModel
metadata:
  name: sql
  namespace: ns
spec:
  baseModelName: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
  modelName: sql
  modelType: lora
  source:
    uri: s3://loras/sql
---
apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata:
  name: chat
  namespace: ns
spec:
  backendFramework: vllm
  components:
  - name: frontend
    podTemplate:
      spec:
        containers:
        - args:
          - -m
          - dynamo.frontend
          - --router-mode
          - kv
          command:
          - python3
          image: vllm-runtime:1.2.0
          name: main
    type: frontend
  - modelRef:
      name: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
      revision: ddb4128
    name: prefill
    podTemplate:
      spec:
        containers:
        - args:
          - --model
          - RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
          - --revision
          - ddb4128
          - --tensor-parallel-size
          - "2"
          - --disaggregation-mode
          - prefill
          - --kv-transfer-config
          - '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
          - --enable-lora
          - --gpu-memory-utilization
          - "0.9"
          command:
          - python3
          - -m
          - dynamo.vllm
          env:
          - name: DYN_LORA_ENABLED
            value: "true"
          - name: HF_HOME
            value: /model-cache
          envFrom:
          - secretRef:
              name: hf
          image: vllm-runtime:1.2.0
          name: main
          resources:
            limits:
              nvidia.com/gpu: "2"
          volumeMounts:
          - mountPath: /model-cache
            name: llama-cache
        volumes:
        - name: llama-cache
          persistentVolumeClaim:
            claimName: llama-cache
    replicas: 2
    sharedMemorySize: 80Gi
    type: prefill
  - modelRef:
      name: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
      revision: ddb4128
    name: decode
    podTemplate:
      spec:
        containers:
        - args:
          - --model
          - RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
          - --revision
          - ddb4128
          - --tensor-parallel-size
          - "4"
          - --disaggregation-mode
          - decode
          - --kv-transfer-config
          - '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
          - --enable-lora
          - --gpu-memory-utilization
          - "0.9"
          command:
          - python3
          - -m
          - dynamo.vllm
          env:
          - name: DYN_LORA_ENABLED
            value: "true"
          - name: HF_HOME
            value: /model-cache
          envFrom:
          - secretRef:
              name: hf
          image: vllm-runtime:1.2.0
          name: main
          resources:
            limits:
              nvidia.com/gpu: "4"
          volumeMounts:
          - mountPath: /model-cache
            name: llama-cache
        hostIPC: true
        volumes:
        - name: llama-cache
          persistentVolumeClaim:
            claimName: llama-cache
    scalingAdapter: {}
    sharedMemorySize: 80Gi
    type: decode
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: chat
  namespace: ns
spec:
  backendFramework: vllm
  services:
    decode:
      componentType: worker
      envFromSecret: hf
      envs:
      - name: DYN_LORA_ENABLED
        value: "true"
      - name: HF_HOME
        value: /model-cache
      extraPodSpec:
        hostIPC: true
        mainContainer:
          args:
          - --model
          - RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
          - --revision
          - ddb4128
          - --tensor-parallel-size
          - "4"
          - --disaggregation-mode
          - decode
          - --kv-transfer-config
          - '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
          - --enable-lora
          - --gpu-memory-utilization
          - "0.9"
          command:
          - python3
          - -m
          - dynamo.vllm
          image: vllm-runtime:1.2.0
          volumeMounts:
          - mountPath: /model-cache
            name: llama-cache
        volumes:
        - name: llama-cache
          persistentVolumeClaim:
            claimName: llama-cache
      modelRef:
        name: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
        revision: ddb4128
      resources:
        limits:
          gpu: "4"
      scalingAdapter:
        enabled: true
      sharedMemory:
        size: 80Gi
      subComponentType: decode
    frontend:
      componentType: frontend
      extraPodSpec:
        mainContainer:
          args:
          - -m
          - dynamo.frontend
          - --router-mode
          - kv
          command:
          - python3
          image: vllm-runtime:1.2.0
    prefill:
      componentType: worker
      envFromSecret: hf
      envs:
      - name: DYN_LORA_ENABLED
        value: "true"
      - name: HF_HOME
        value: /model-cache
      extraPodSpec:
        mainContainer:
          args:
          - --model
          - RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
          - --revision
          - ddb4128
          - --tensor-parallel-size
          - "2"
          - --disaggregation-mode
          - prefill
          - --kv-transfer-config
          - '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
          - --enable-lora
          - --gpu-memory-utilization
          - "0.9"
          command:
          - python3
          - -m
          - dynamo.vllm
          image: vllm-runtime:1.2.0
          volumeMounts:
          - mountPath: /model-cache
            name: llama-cache
        volumes:
        - name: llama-cache
          persistentVolumeClaim:
            claimName: llama-cache
      modelRef:
        name: RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic
        revision: ddb4128
      replicas: 2
      resources:
        limits:
          gpu: "2"
      sharedMemory:
        size: 80Gi
      subComponentType: prefill
