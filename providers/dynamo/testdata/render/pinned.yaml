apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: g
  namespace: ns
spec:
  labels:
    team: a
  pvcs:
  - create: false
    name: models
  services:
    Frontend:
      componentType: frontend
      extraPodSpec:
        mainContainer:
          args:
          - serve
          command:
          - bash
          - -lc
          image: i:1
      globalDynamoNamespace: true
      ingress:
        enabled: true
        host: chat
        ingressControllerClassName: nginx
        tls:
          secretName: tls
        useVirtualService: true
        virtualServiceGateway: istio/gateway
      volumeMounts:
      - mountPoint: /models
        name: models
