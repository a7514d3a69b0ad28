apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: support-bot
  labels:
    team: support
spec:
  backendFramework: vllm
  services:
    Frontend:
      componentType: frontend
      replicas: 1
      extraPodSpec:
        mainContainer:
          image: registry.example/runtime:1.2.0
    Prefill:
      componentType: worker
      subComponentType: prefill
      envFromSecret: hub
      replicas: 2
      sharedMemory:
        size: 16Gi
      envs:
        - name: ZONE
          value: a
        - name: LOG
          value: debug
      resources:
        limits:
          gpu: "1"
          cpu: "0.5"
      extraPodSpec:
        mainContainer:
          image: registry.example/runtime:1.2.0
          command:
            - /bin/sh
            - -c
          args:
            - |
              export CACHE="${HOME}/cache"
              exec python3 -m dynamo.vllm --model org/small \
                --disaggregation-mode prefill
    Decode:
      componentType: worker
      subComponentType: decode
      envFromSecret: hub
      replicas: 1
      sharedMemory:
        size: 16Gi
      resources:
        limits:
          gpu: "1"
      extraPodSpec:
        hostIPC: true
        mainContainer:
          image: registry.example/runtime:1.2.0
          command:
            - python3
            - -m
            - dynamo.vllm
          args:
            - --model
            - org/small
            - --disaggregation-mode
            - decode
---
apiVersion: v1
kind: Secret
metadata:
  name: hub
stringData:
  HF_TOKEN: canary-token
data:
  ca.crt: Y2FuYXJ5LWNlcnQ=
