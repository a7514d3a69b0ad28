apiVersion: batch/v1
kind: Job
metadata:
  name: once
  namespace: ns
  uid: u1
  resourceVersion: "7"
  generation: 1
  creationTimestamp: "2026-06-01T10:00:00Z"
  finalizers: [example.com/hold]
  labels: {batch.kubernetes.io/controller-uid: u1, batch.kubernetes.io/job-name: once, controller-uid: u1, job-name: once, dynctl.dev/stack: old}
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}", dynctl.dev/last-applied-hash: abc}
spec:
  backoffLimit: 6
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  selector: {matchLabels: {batch.kubernetes.io/controller-uid: u1}}
  template:
    metadata:
      creationTimestamp: null
      labels: {batch.kubernetes.io/controller-uid: u1, batch.kubernetes.io/job-name: once, controller-uid: u1, job-name: once}
    spec:
      containers:
      - {name: c, image: i, imagePullPolicy: Always, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status: {active: 1, conditions: [{type: Complete, status: "False"}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: ns, resourceVersion: "8"}
spec:
  clusterIP: 10.0.0.9
  clusterIPs: [10.0.0.9]
  internalTrafficPolicy: Cluster
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports: [{port: 80, protocol: TCP, targetPort: 80}]
  sessionAffinity: None
  type: ClusterIP
status: {loadBalancer: {}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  namespace: other
  resourceVersion: "9"
  finalizers: [kubernetes.io/pvc-protection]
  annotations: {pv.kubernetes.io/bind-completed: "yes", pv.kubernetes.io/bound-by-controller: "yes"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, volumeMode: Filesystem, volumeName: pvc-1}
status: {phase: Bound, capacity: {storage: 2Gi}}
