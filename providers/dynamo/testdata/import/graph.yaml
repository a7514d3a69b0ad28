apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: chat
  namespace: llm
spec:
  backendFramework: vllm
  pvcs: [{name: models, create: false}]
  services:
    Decode:
      componentType: worker
      subComponentType: decode
      envFromSecret: hf
      envs: [{name: A, value: "1"}, {name: B, value: "2"}]
      volumeMounts: [{name: models, mountPoint: /models}]
      resources: {limits: {gpu: "2"}, requests: {memory: 1024Mi}}
      extraPodSpec:
        mainContainer:
          image: vllm:1
          command: [python3, -m, dynamo.vllm]
          args: [--model, org/m, --tensor-parallel-size, "2", --disaggregation-mode, decode, --max-model-len, "8192"]
    Frontend:
      componentType: frontend
      extraPodSpec:
        mainContainer: {image: "vllm:1", command: [/bin/sh, -c], args: ["serve ${PORT}"]}
    Prefill:
      componentType: worker
      subComponentType: prefill
      envFromSecret: hf
      envs: [{name: A, value: "1"}]
      volumeMounts: [{name: models, mountPoint: /models}]
      resources: {limits: {gpu: "2"}}
      extraPodSpec:
        mainContainer:
          image: vllm:1
          command: [python3, -m, dynamo.vllm]
          args: [--z, --a]
