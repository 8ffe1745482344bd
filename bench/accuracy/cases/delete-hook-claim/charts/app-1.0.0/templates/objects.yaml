apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: info
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations:
    helm.sh/hook: pre-install,post-delete
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
