apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: class-cannot-expand-ns
  resources:
    requests:
      storage: {{ .Values.size }}
