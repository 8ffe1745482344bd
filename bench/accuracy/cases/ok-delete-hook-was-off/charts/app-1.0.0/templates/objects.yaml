apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: info
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata:
  name: ok-delete-hook-was-off-ns
  annotations:
    helm.sh/hook: pre-delete
