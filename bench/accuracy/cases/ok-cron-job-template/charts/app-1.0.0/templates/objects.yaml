apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "0 3 * * MON-FRI"
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: web
              image: example.test/web:{{ .Values.level }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
apiVersion: v1
kind: Pod
metadata:
  name: shell
spec:
  containers:
    - name: web
      image: example.test/web:{{ .Values.level }}
  serviceAccountName: web
