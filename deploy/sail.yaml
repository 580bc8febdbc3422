# A Sail server that starts worker pods on demand. See docs/deployment.md.
apiVersion: v1
kind: Namespace
metadata:
  name: invoice-assets
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sail-server
  namespace: invoice-assets
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: start-workers
  namespace: invoice-assets
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete, deletecollection] # the last when a session ends
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: start-workers
  namespace: invoice-assets
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: start-workers }
subjects:
  - { kind: ServiceAccount, name: sail-server, namespace: invoice-assets }
---
# Sail has no authentication and runs any Python that it is sent, so only this namespace may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: this-namespace-only
  namespace: invoice-assets
spec:
  podSelector: {}
  ingress:
    - from: [{ podSelector: {} }]
---
apiVersion: v1
kind: Service
metadata:
  name: sail
  namespace: invoice-assets
spec:
  selector: { app: sail-server }
  ports: [{ port: 50051 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sail-server
  namespace: invoice-assets
spec:
  replicas: 1 # a session lives in one server
  selector:
    matchLabels: { app: sail-server }
  template:
    metadata:
      labels: { app: sail-server }
    spec:
      serviceAccountName: sail-server
      containers:
        - name: server
          image: invoice-assets:latest
          imagePullPolicy: IfNotPresent
          args: [spark, server, --ip, 0.0.0.0, --port, "50051"]
          ports: [{ containerPort: 50051 }]
          resources:
            requests: { cpu: "2", memory: 4Gi }
          envFrom:
            - secretRef: { name: bucket }
          env:
            - { name: SAIL_MODE, value: kubernetes-cluster }
            - { name: SAIL_KUBERNETES__IMAGE, value: "invoice-assets:latest" }
            - { name: SAIL_KUBERNETES__NAMESPACE, value: invoice-assets }
            - name: SAIL_KUBERNETES__DRIVER_POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - { name: SAIL_CLUSTER__DRIVER_LISTEN_HOST, value: 0.0.0.0 }
            - name: SAIL_CLUSTER__DRIVER_EXTERNAL_HOST
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            # A reading task keeps one core busy, so a worker has a slot for each of its cores.
            - { name: SAIL_CLUSTER__WORKER_TASK_SLOTS, value: "4" }
            - { name: SAIL_CLUSTER__WORKER_MAX_COUNT, value: "8" }
            # A query needs this many slots at once for each branch of a union. The rules have up to five branches, and
            # run two queries at a time, so keep it to an eighth of all the workers' slots.
            - { name: SAIL_EXECUTION__DEFAULT_PARALLELISM, value: "4" }
            - name: SAIL_KUBERNETES__WORKER_POD_TEMPLATE
              value: >-
                {"spec": {"automountServiceAccountToken": false, "containers": [{"name": "worker",
                "envFrom": [{"secretRef": {"name": "bucket"}}],
                "resources": {"requests": {"cpu": "4", "memory": "8Gi"}}}]}}
