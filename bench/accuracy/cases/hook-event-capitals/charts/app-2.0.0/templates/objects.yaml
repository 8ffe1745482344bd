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
  name: Web
  annotations:
    helm.sh/hook: Pre-Upgrade
