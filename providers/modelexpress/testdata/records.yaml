---
apiVersion: modelexpress.nvidia.com/v1alpha1
kind: ModelMetadata
metadata:
  name: deepseek-ai-deepseek-v3
  namespace: ns
spec:
  modelName: deepseek-ai/DeepSeek-V3
  sourceType: weights
---
apiVersion: v1
data:
  tensors.json: |-
    [
      {
        "name": "embed",
        "addr": "139948187451390",
        "size": "134217728",
        "device_id": 0,
        "dtype": "torch.bfloat16"
      },
      {
        "name": "largest",
        "addr": "18446744073709551615",
        "size": "18446744073709551615",
        "device_id": 4294967295,
        "dtype": "torch.uint8"
      }
    ]
kind: ConfigMap
metadata:
  labels:
    modelexpress.nvidia.com/worker: "1"
  name: deepseek-ai-deepseek-v3-tensors-worker-1
  namespace: ns
---
apiVersion: modelexpress.nvidia.com/v1alpha1
kind: ModelMetadata
metadata:
  name: deepseek-ai-deepseek-v3-org-copy
  namespace: ns
spec:
  modelName: deepseek-ai/DeepSeek-V3
