apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: info
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cleanup
  annotations:
    helm.sh/hook: pre-install,post-install
    helm.sh/hook-delete-policy: hook-failed
