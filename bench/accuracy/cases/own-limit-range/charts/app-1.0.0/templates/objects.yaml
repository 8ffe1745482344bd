apiVersion: v1
kind: LimitRange
metadata:
  name: sizes
spec:
  limits: [{ type: PersistentVolumeClaim, max: { storage: 500Mi } }]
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
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
