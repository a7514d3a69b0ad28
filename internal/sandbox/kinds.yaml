# The sandbox's kinds. They merge, default and reject misspelt fields as the real CRDs do, down to the
# fields of a container. Below that, and in kinds that dynctl only passes through, they keep anything.
# `shapes` only holds anchors. A kind with a `status` gets the status subresource.
shapes:
  - &string {type: string}
  - &bool {type: boolean}
  - &int {type: integer}
  - &count {type: integer, minimum: 0}
  - &open {type: object, x-kubernetes-preserve-unknown-fields: true}
  - &optionalOpen {<<: *open, nullable: true}
  - &strings {type: array, items: *string}
  - &openList {type: array, items: *open}
  - &stringMap {type: object, additionalProperties: *string}
  - &quantity
    x-kubernetes-int-or-string: true
    pattern: '^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$'
  - &quantities {type: object, additionalProperties: *quantity}
  - &byName {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
  - &openNamed {<<: *open, required: [name], properties: {name: *string}}
  - &atomic {<<: *open, x-kubernetes-map-type: atomic}
  - &backend {type: string, enum: [vllm, sglang, trtllm]}
  - &podMode {type: string, enum: [IntraPod, InterPod], default: IntraPod}
  - &one {type: integer, minimum: 1, default: 1}
  - &conditions
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
    items: {<<: *open, required: [type], properties: {type: *string}}
  - &status {<<: *open, properties: {conditions: *conditions}}
  - &age {name: Age, type: date, jsonPath: .metadata.creationTimestamp}

  - &envVar
    type: object
    required: [name]
    properties:
      name: *string
      value: *string
      valueFrom:
        type: object
        properties: {configMapKeyRef: *atomic, secretKeyRef: *atomic, fieldRef: *atomic, fileKeyRef: *atomic, resourceFieldRef: *atomic}
  - &resources
    type: object
    properties: {limits: *quantities, requests: *quantities, claims: {<<: *byName, items: *openNamed}}
  - &container
    type: object
    required: [name]
    properties:
      name: *string
      image: *string
      imagePullPolicy: *string
      command: *strings
      args: *strings
      workingDir: *string
      env: {<<: *byName, items: *envVar}
      envFrom: *openList
      resources: *resources
      ports:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [containerPort, protocol]
        items:
          type: object
          required: [containerPort]
          properties: {containerPort: *int, protocol: {type: string, default: TCP}, name: *string, hostIP: *string, hostPort: *int}
      volumeMounts:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [mountPath]
        items: {<<: *open, required: [mountPath, name], properties: {mountPath: *string, name: *string}}
      volumeDevices:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [devicePath]
        items: {type: object, required: [devicePath, name], properties: {devicePath: *string, name: *string}}
      livenessProbe: *open
      readinessProbe: *open
      startupProbe: *open
      lifecycle: *open
      securityContext: *open
      resizePolicy: *openList
      restartPolicy: *string
      restartPolicyRules: *openList
      stdin: *bool
      stdinOnce: *bool
      tty: *bool
      terminationMessagePath: *string
      terminationMessagePolicy: *string
  - &podSpec
    type: object
    required: [containers]
    properties:
      containers: {<<: *byName, items: *container}
      initContainers: {<<: *byName, items: *container}
      ephemeralContainers: {<<: *byName, items: *openNamed}
      volumes: {<<: *byName, items: *openNamed}
      resourceClaims: {<<: *byName, items: *openNamed}
      schedulingGates: {<<: *byName, items: *openNamed}
      imagePullSecrets:
        <<: *byName
        items: {type: object, x-kubernetes-map-type: atomic, properties: {name: {type: string, default: ""}}}
      hostAliases:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [ip]
        items: {type: object, required: [ip], properties: {ip: *string, hostnames: *strings}}
      topologySpreadConstraints:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [topologyKey, whenUnsatisfiable]
        items: {<<: *open, required: [maxSkew, topologyKey, whenUnsatisfiable], properties: {maxSkew: *int, topologyKey: *string, whenUnsatisfiable: *string}}
      nodeSelector: {<<: *stringMap, x-kubernetes-map-type: atomic}
      tolerations: *openList
      readinessGates: *openList
      resources: *resources
      overhead: *quantities
      affinity: *open
      dnsConfig: *open
      os: *open
      securityContext: *open
      activeDeadlineSeconds: *int
      priority: *int
      terminationGracePeriodSeconds: *int
      automountServiceAccountToken: *bool
      enableServiceLinks: *bool
      hostIPC: *bool
      hostNetwork: *bool
      hostPID: *bool
      hostUsers: *bool
      setHostnameAsFQDN: *bool
      shareProcessNamespace: *bool
      dnsPolicy: *string
      hostname: *string
      hostnameOverride: *string
      nodeName: *string
      preemptionPolicy: *string
      priorityClassName: *string
      restartPolicy: *string
      runtimeClassName: *string
      schedulerName: *string
      serviceAccount: *string
      serviceAccountName: *string
      subdomain: *string
  - &componentFields
    name: *string
    type: {type: string, enum: [frontend, worker, prefill, decode, planner, epp]}
    replicas: *count
    scalingAdapter: {type: object}
    sharedMemorySize: *quantity
    frontendSidecar: *string
    globalDynamoNamespace: *bool
    modelRef: {type: object, required: [name], properties: {name: *string, revision: *string}}
    multinode: {type: object, properties: {nodeCount: {type: integer, minimum: 2, default: 2}}}
    compilationCache: {type: object, required: [pvcName], properties: {pvcName: *string, mountPath: *string}}
    topologyConstraint: {type: object, required: [packDomain], properties: {packDomain: *string}}
    eppConfig: {type: object, properties: {config: *open, configMapRef: *atomic}}
    podTemplate:
      type: object
      properties:
        metadata: {<<: *open, properties: {labels: *stringMap, annotations: *stringMap}}
        spec: *podSpec
    experimental:
      type: object
      properties:
        gpuMemoryService: {type: object, properties: {mode: *podMode, deviceClassName: {type: string, default: gpu.nvidia.com}}}
        failover: {type: object, properties: {mode: *podMode, numShadows: *one}}
        checkpoint:
          type: object
          properties:
            mode: {type: string, enum: [Auto, Manual], default: Auto}
            checkpointRef: *string
            identity:
              <<: *open
              required: [backendFramework, model]
              properties: {backendFramework: *backend, model: *string, tensorParallelSize: *one, pipelineParallelSize: *one}

kinds:
  - group: nvidia.com
    version: v1beta1
    kind: DynamoGraphDeployment
    plural: dynamographdeployments
    shortNames: [dgd]
    columns: [{name: Backend, type: string, jsonPath: .spec.backendFramework}, *age]
    spec:
      type: object
      properties:
        backendFramework: *backend
        components: {<<: *byName, maxItems: 25, items: {type: object, required: [name], properties: *componentFields}}
        env: {type: array, items: *envVar}
        labels: *stringMap
        annotations: *stringMap
        topologyConstraint: {type: object, required: [clusterTopologyName], properties: {clusterTopologyName: *string, packDomain: *string}}
        restart:
          type: object
          required: [id]
          properties:
            id: *string
            strategy: {type: object, properties: {order: *strings, type: {type: string, enum: [Sequential, Parallel], default: Sequential}}}
        experimental:
          type: object
          properties:
            kvTransferPolicy:
              type: object
              required: [domain]
              properties:
                domain: *string
                labelKey: *string
                enforcement: {type: string, enum: [required, preferred], default: required}
                preferredWeight: {type: number, minimum: 0, maximum: 1}
    status:
      <<: *open
      properties:
        conditions: *conditions
        state: {type: string, enum: [initializing, pending, successful, failed], default: initializing}

  - group: nvidia.com
    version: v1beta1
    kind: DynamoComponentDeployment
    plural: dynamocomponentdeployments
    shortNames: [dcd]
    spec: {type: object, properties: {<<: *componentFields, backendFramework: *backend}}
    status: *status

  - group: nvidia.com
    version: v1beta1
    kind: DynamoGraphDeploymentScalingAdapter
    plural: dynamographdeploymentscalingadapters
    shortNames: [dgdsa]
    scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
    spec:
      type: object
      required: [dgdRef, replicas]
      properties:
        replicas: *count
        dgdRef: {type: object, required: [name, componentName], properties: {name: *string, componentName: *string}}
    status: {type: object, properties: {replicas: *int, selector: *string, lastScaleTime: *string}}

  - group: nvidia.com
    version: v1beta1
    kind: DynamoGraphDeploymentRequest
    plural: dynamographdeploymentrequests
    shortNames: [dgdr]
    spec:
      <<: *open
      required: [model]
      properties:
        model: *string
        autoApply: {type: boolean, default: true}
        backend: {type: string, default: auto}
        searchStrategy: {type: string, default: rapid}
    status: *status

  - group: nvidia.com
    version: v1alpha1
    kind: DynamoModel
    plural: dynamomodels
    shortNames: [dm]
    columns: [{name: Model, type: string, jsonPath: .spec.modelName}, {name: Type, type: string, jsonPath: .spec.modelType}, *age]
    spec:
      type: object
      required: [modelName, baseModelName]
      properties:
        modelName: *string
        baseModelName: *string
        modelType: {type: string, enum: [base, lora, adapter], default: base}
        source: {type: object, required: [uri], properties: {uri: *string}}
    status: *open

  - group: nvidia.com
    version: v1alpha1
    kind: DynamoCheckpoint
    plural: dynamocheckpoints
    shortNames: [dckpt]
    spec: {type: object, required: [identity, job], properties: {identity: *open, job: *open, gpuMemoryService: *open}}
    status: *open

  - group: nvidia.com
    version: v1alpha1
    kind: DynamoWorkerMetadata
    plural: dynamoworkermetadatas
    shortNames: [dwm]
    spec: {type: object, required: [data], properties: {data: *open}}

  - group: modelexpress.nvidia.com
    version: v1alpha1
    kind: ModelMetadata
    plural: modelmetadatas
    shortNames: [mxmeta, mm]
    spec: {type: object, required: [modelName], properties: {modelName: *string, sourceType: *string}}
    status:
      <<: *open
      properties:
        worker:
          <<: *open
          required: [workerRank]
          properties:
            workerRank: *int
            backendType: {type: string, enum: [nixl, transfer_engine, none]}
            status: {type: string, enum: [Unknown, Initializing, Ready, Stale], default: Unknown}

  - group: modelexpress.nvidia.com
    version: v1alpha1
    kind: ModelCacheEntry
    plural: modelcacheentries
    shortNames: [mxcache]
    spec:
      type: object
      required: [modelName, provider]
      properties: {modelName: *string, provider: {type: string, enum: [HuggingFace, Ngc, Gcs]}}
    status: *open

  - group: akri.sh
    version: v0
    kind: Configuration
    plural: configurations
    shortNames: [akric]
    columns: [{name: Capacity, type: integer, jsonPath: .spec.capacity}, *age]
    spec:
      type: object
      properties:
        capacity: *int
        discoveryHandler:
          type: object
          properties: {name: *string, discoveryDetails: *string, discoveryProperties: {type: array, nullable: true, items: *openNamed}}
        brokerSpec: {type: object, properties: {brokerPodSpec: *optionalOpen, brokerJobSpec: *optionalOpen}}
        brokerProperties: *stringMap
        instanceServiceSpec: *optionalOpen
        configurationServiceSpec: *optionalOpen

  - group: akri.sh
    version: v0
    kind: Instance
    plural: instances
    shortNames: [akrii]
    spec:
      type: object
      required: [capacity, cdiName, configurationName]
      properties:
        capacity: *count
        cdiName: *string
        configurationName: *string
        shared: {type: boolean, default: false}
        nodes: {<<: *strings, x-kubernetes-list-type: set, default: []}
        deviceUsage: {<<: *stringMap, default: {}}
        brokerProperties: {<<: *stringMap, default: {}}
