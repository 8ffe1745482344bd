apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ randAlpha 5 | lower }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: web
          image: example.test/web:{{ .Values.level }}
