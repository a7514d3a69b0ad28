---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: camera
  namespace: ns
spec:
  brokerSpec:
    brokerPodSpec:
      containers:
      - image: example.com/broker:1
        name: camera-broker
        resources:
          limits:
            '{{PLACEHOLDER}}': "1"
        securityContext:
          privileged: true
  capacity: 5
  configurationServiceSpec:
    ports:
    - name: grpc
      port: 80
      targetPort: 8083
  discoveryHandler:
    discoveryDetails: |
      udevRules:
      - 'KERNEL=="video[0-9]*"'
    name: udev
  instanceServiceSpec:
    ports:
    - name: grpc
      port: 80
      targetPort: 8083
---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: ip-camera
  namespace: ns
spec:
  brokerProperties:
    WIDTH: "800"
  brokerSpec:
    brokerJobSpec:
      backoffLimit: 4
      template:
        spec:
          containers:
          - args:
            - --fps
            - "20"
            command:
            - probe
            env:
            - name: POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: ID
              value: $(POD)
            - name: OTHER
              value: akri.sh/camera
            image: example.com/broker:1
            name: probe
            resources:
              limits:
                '{{PLACEHOLDER}}': "1"
                cpu: "2"
                memory: 1Gi
              requests:
                cpu: 500m
          hostNetwork: true
          restartPolicy: OnFailure
  discoveryHandler:
    discoveryDetails: |
      discoveryTimeoutSeconds: 2
      ipAddresses:
        action: 'Exclude'
        items:
        - '10.0.0.1'
      scopes:
        action: 'Include'
        items: []
    discoveryProperties:
    - name: password
      valueFrom:
        secretKeyRef:
          key: password
          name: cameras
          namespace: ns
    - name: user
      value: admin
    name: onvif
  instanceServiceSpec:
    ports:
    - name: rtp
      port: 5004
      protocol: UDP
      targetPort: media
---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: plc
  namespace: ns
spec:
  discoveryHandler:
    discoveryDetails: |
      opcuaDiscoveryMethod:
        standard: {}
    name: opcua
---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: sensors
  namespace: ns
spec:
  discoveryHandler:
    discoveryDetails: |
      applicationNames:
        action: 'Include'
        items:
        - 'it''s'
      opcuaDiscoveryMethod:
        standard:
          discoveryUrls:
          - 'opc.tcp://plc:4840/'
    name: opcua
---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: grouped
  namespace: ns
spec:
  discoveryHandler:
    discoveryDetails: |
      groupRecursive: true
      permissions: 'r'
      udevRules:
      - 'SUBSYSTEM=="usb", ATTR{idVendor}=="046d"'
    name: udev
---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: echo
  namespace: ns
spec:
  discoveryHandler:
    discoveryDetails: |
      descriptions:
      - 'a'
      - "two\nlines"
    name: debugEcho
---
apiVersion: akri.sh/v0
kind: Configuration
metadata:
  name: custom
  namespace: ns
spec:
  discoveryHandler:
    discoveryDetails: |
      'a b':
      - {"c":1}
      'on': true
      url: 'http://x'
    name: http
