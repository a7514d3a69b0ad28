apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata:
  name: g
  namespace: ns
spec:
  backendFramework: vllm
  components:
  - name: flags
    podTemplate:
      spec:
        containers:
        - args:
          - --json
          - '{"a":[1],"b":"<"}'
          - --kept
          - --model
          - other
          - --sizes
          - "1"
          - "2"
          - -q
          command:
          - python3
          - -m
          - dynamo.vllm
          env:
          - name: KEPT
            value: "1"
          - name: KEY
            valueFrom:
              secretKeyRef:
                key: k
                name: keys
          envFrom:
          - secretRef:
              name: one
          - configMapRef:
              name: two
          image: base:1
          name: main
          resources:
            claims:
            - name: channel
            limits:
              amd.com/gpu: "1"
              rdma/ib: "2"
            requests:
              amd.com/gpu: "1"
              cpu: "2"
              memory: 1Gi
          securityContext:
            runAsGroup: 0
            runAsUser: 0
          tty: true
          volumeMounts:
          - mountPath: /data
            name: data-v1
          - mountPath: /config
            name: data-v1-2
            readOnly: true
          - mountPath: /key
            name: keys
            subPath: k
        - image: side:1
          name: side
        imagePullSecrets:
        - name: a
        - name: b
        nodeSelector:
          pool: gpu
          zone: a
        resourceClaims:
        - name: channel
          resourceClaimTemplateName: t
        tolerations:
        - key: gpu
          operator: Exists
        volumes:
        - name: data-v1
          persistentVolumeClaim:
            claimName: data.v1
        - configMap:
            name: data.v1
          name: data-v1-2
        - name: keys
          secret:
            secretName: keys
    type: worker
  - experimental:
      checkpoint:
        checkpointRef: warm
    name: script
    podTemplate:
      spec:
        containers:
        - args:
          - |
            exec python3 -m dynamo.vllm --model "$MODEL"
          command:
          - /bin/sh
          - -c
          env:
          - name: DROPPED
            value: "1"
          - name: KEPT
            value: "2"
          image: base:1
          name: main
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
          securityContext:
            runAsUser: 0
          volumeMounts:
          - mountPath: /data
            name: data-v1
          workingDir: /work
        imagePullSecrets:
        - name: a
        - name: b
        nodeSelector:
          pool: gpu
        volumes:
        - name: data-v1
          persistentVolumeClaim:
            claimName: data.v1
    replicas: 0
    sharedMemorySize: "0"
    type: worker
  - name: plain
    podTemplate:
      spec:
        containers:
        - image: base:1
          name: main
        imagePullSecrets:
        - name: a
    type: frontend
  - name: planner
    podTemplate:
      spec:
        containers:
        - args:
          - -m
          - dynamo.planner
          - --config
          - '{"mode":"disagg"}'
          command:
          - python3
          image: base:1
          name: main
        imagePullSecrets:
        - name: a
    type: planner
  - eppConfig:
      configMapRef:
        key: config.yaml
        name: epp
    name: epp
    podTemplate:
      spec:
        containers:
        - args:
          - --v
          - "4"
          command:
          - /epp
          image: epp:1
          name: main
        imagePullSecrets:
        - name: a
    type: epp
  env:
  - name: A
    valueFrom:
      fieldRef:
        fieldPath: metadata.uid
  - name: C
    value: "true"
  - name: B
    value: $(C)
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: g
  namespace: ns
spec:
  backendFramework: vllm
  envs:
  - name: A
    valueFrom:
      fieldRef:
        fieldPath: metadata.uid
  - name: C
    value: "true"
  - name: B
    value: $(C)
  services:
    epp:
      componentType: epp
      eppConfig:
        configMapRef:
          key: config.yaml
          name: epp
      extraPodSpec:
        imagePullSecrets:
        - name: a
        mainContainer:
          args:
          - --v
          - "4"
          command:
          - /epp
          image: epp:1
    flags:
      componentType: worker
      envs:
      - name: KEPT
        value: "1"
      - name: KEY
        valueFrom:
          secretKeyRef:
            key: k
            name: keys
      extraPodSpec:
        containers:
        - image: side:1
          name: side
        imagePullSecrets:
        - name: a
        - name: b
        mainContainer:
          args:
          - --json
          - '{"a":[1],"b":"<"}'
          - --kept
          - --model
          - other
          - --sizes
          - "1"
          - "2"
          - -q
          command:
          - python3
          - -m
          - dynamo.vllm
          envFrom:
          - secretRef:
              name: one
          - configMapRef:
              name: two
          image: base:1
          securityContext:
            runAsGroup: 0
            runAsUser: 0
          tty: true
          volumeMounts:
          - mountPath: /data
            name: data-v1
          - mountPath: /config
            name: data-v1-2
            readOnly: true
          - mountPath: /key
            name: keys
            subPath: k
        nodeSelector:
          pool: gpu
          zone: a
        resourceClaims:
        - name: channel
          resourceClaimTemplateName: t
        tolerations:
        - key: gpu
          operator: Exists
        volumes:
        - name: data-v1
          persistentVolumeClaim:
            claimName: data.v1
        - configMap:
            name: data.v1
          name: data-v1-2
        - name: keys
          secret:
            secretName: keys
      resources:
        claims:
        - name: channel
        limits:
          custom:
            rdma/ib: "2"
          gpu: "1"
          gpuType: amd.com/gpu
        requests:
          cpu: "2"
          gpu: "1"
          gpuType: amd.com/gpu
          memory: 1Gi
    plain:
      componentType: frontend
      extraPodSpec:
        imagePullSecrets:
        - name: a
        mainContainer:
          image: base:1
    planner:
      componentType: planner
      extraPodSpec:
        imagePullSecrets:
        - name: a
        mainContainer:
          args:
          - -m
          - dynamo.planner
          - --config
          - '{"mode":"disagg"}'
          command:
          - python3
          image: base:1
    script:
      checkpoint:
        checkpointRef: warm
        enabled: true
      componentType: worker
      envs:
      - name: DROPPED
        value: "1"
      - name: KEPT
        value: "1"
      extraPodSpec:
        imagePullSecrets:
        - name: a
        - name: b
        mainContainer:
          args:
          - |
            exec python3 -m dynamo.vllm --model "$MODEL"
          command:
          - /bin/sh
          - -c
          env:
          - name: KEPT
            value: "2"
          image: base:1
          securityContext:
            runAsUser: 0
          volumeMounts:
          - mountPath: /data
            name: data-v1
          workingDir: /work
        nodeSelector:
          pool: gpu
        volumes:
        - name: data-v1
          persistentVolumeClaim:
            claimName: data.v1
      replicas: 0
      resources:
        requests:
          cpu: 500m
          memory: 1Gi
      sharedMemory:
        disabled: true
