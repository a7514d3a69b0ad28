manifest "m" {
  yaml = <<-YAML
    apiVersion: nvidia.com/v1alpha1
    kind: DynamoGraphDeployment
    metadata: {name: g}
    spec:
      backendFramework: vlm # error: Invalid backendFramework
      pvcs:
      - {name: c, create: true, size: 1Gi, storageClass: x} # error: Missing volumeAccessMode
      services:
        A:
          componentType: wroker # error: Unknown componentType
          extraPodSpec: &pod {mainContainer: {image: i}}
          autoscaling: {} # warning: Ignored field
          ingress: {enabled: true} # error: Missing host
          sharedMemory: {} # error: Invalid shared memory
          topologyConstraint: {packDomain: rack} # error: Missing topologyProfile
          checkpoint: {enabled: true} # error: Incomplete checkpoint
          resources:
            limits: {memory: 8GB} # error: Invalid quantity
          volumeMounts:
          - {name: c} # error: Missing mountPoint
          - {name: d, useAsCompilationCache: true} # warning: Compilation cache may not start
        B:
          componentType: main # warning: Unknown componentType
          frontendSidecar: {image: i} # error: Two sidecars
          extraPodSpec: {mainContainer: {image: i}, containers: [{name: sidecar-frontend}]}
          envs:
          - {name: A, value: a, valueFrom: {}} # error: Invalid variable
    ---
    apiVersion: nvidia.com/v1alpha1
    kind: DynamoModel
    metadata: {name: m}
    spec: {modelName: m, modelType: lroa} # error: Missing baseModelName # error: Invalid modelType
    ---
    apiVersion: nvidia.com/v1beta1
    kind: DynamoGraphDeploymentRequest
    metadata: {name: r}
    spec: {model: m, searchStrategy: thorough} # error: Invalid searchStrategy
    ---
    apiVersion: nvidia.com/v1alpha1
    kind: DynamoCheckpoint
    metadata: {name: a}
    spec: {identity: {model: m, backendFramework: vllm}, job: {}} # error: Missing podTemplateSpec
    ---
    apiVersion: nvidia.com/v1alpha1
    kind: DynamoCheckpoint
    metadata: {name: b}
    spec:
      identity: {model: m, backendFramework: vllm, tensorParallelSize: 1} # error: Duplicate checkpoint
      job: {podTemplateSpec: {}}
    ---
    apiVersion: nvidia.com/v1alpha1
    kind: DynamoWorkerMetadata
    metadata: {name: w}
    spec: {data: {event_channels: {k: {scope: {kind: planet}}}}} # error: Malformed worker record
  YAML
}
