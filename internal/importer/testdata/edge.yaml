apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: door-camera
spec:
  capacity: 2
  discoveryHandler:
    name: udev
    discoveryDetails: |
      # the cameras
      udevRules:
        - 'KERNEL=="video[0-9]*"'
  brokerSpec:
    brokerPodSpec:
      containers:
        - name: broker
          image: registry.example/broker:1
          resources:
            limits:
              "{{PLACEHOLDER}}": "1"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: viewer
spec:
  selector:
    matchLabels:
      app: viewer
  template:
    metadata:
      labels:
        app: viewer
    spec:
      containers:
        - name: viewer
          image: registry.example/viewer:1
          ports:
            - containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: viewer
spec:
  selector:
    app: viewer
  ports:
    - port: 80
      targetPort: 8080
