apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata:
  name: search
spec:
  backendFramework: sglang
  components:
    - name: Frontend
      type: frontend
      podTemplate:
        spec:
          containers:
            - name: main
              image: registry.example/runtime:1.2.0
    - name: Worker
      type: worker
      replicas: 2
      podTemplate:
        spec:
          containers:
            - name: main
              image: registry.example/runtime:1.2.0
              command: [python3, -m, dynamo.sglang]
              args: [--model-path, org/small]
              env:
                - name: POD_UID
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.uid
              resources:
                limits:
                  nvidia.com/gpu: "1"
              volumeMounts:
                - name: cache
                  mountPath: /cache
          volumes:
            - name: cache
              persistentVolumeClaim:
                claimName: cache
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cache
spec:
  accessModes:
    - ReadWriteMany
  resources:
    requests:
      storage: 1Gi
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
data:
  engine.yaml: |
    batch: 8
    name: ${MODEL}
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoModel
metadata:
  name: sql
spec:
  modelName: sql
  baseModelName: org/small
  modelType: lora
  source:
    uri: s3://loras/sql
