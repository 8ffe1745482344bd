apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    helm.sh/resource-policy: keep
data:
  level: info
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
