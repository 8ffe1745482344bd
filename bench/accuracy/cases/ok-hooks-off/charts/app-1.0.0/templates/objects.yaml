apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: {{ .Values.level | quote }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: Migrate_DB
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: web
          image: example.test/web:1
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
