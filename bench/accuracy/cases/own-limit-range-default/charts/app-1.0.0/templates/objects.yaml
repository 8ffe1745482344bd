apiVersion: v1
kind: LimitRange
metadata:
  name: sizes
spec:
  limits: [{ type: Container, default: { memory: 256Mi } }]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: info
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: example.test/web:1
      resources:
        requests: { memory: 1Gi }
  serviceAccountName: web
