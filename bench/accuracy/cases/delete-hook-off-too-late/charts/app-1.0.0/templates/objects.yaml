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
  name: delete-hook-off-too-late-ns
  annotations:
    helm.sh/hook: pre-delete
