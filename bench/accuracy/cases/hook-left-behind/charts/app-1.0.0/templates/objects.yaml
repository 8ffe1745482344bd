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
  name: migrate
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: web
          image: example.test/web:1
