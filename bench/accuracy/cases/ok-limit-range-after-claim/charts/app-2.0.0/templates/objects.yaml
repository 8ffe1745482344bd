apiVersion: v1
kind: LimitRange
metadata:
  name: sizes
spec:
  limits: [{ type: PersistentVolumeClaim, max: { storage: 512Mi } }]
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
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cache
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 0.5Gi
