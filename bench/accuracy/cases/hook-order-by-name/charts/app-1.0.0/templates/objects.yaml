apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  annotations:
    helm.sh/hook: pre-install
---
apiVersion: v1
kind: Pod
metadata:
  name: cleanup
  annotations:
    helm.sh/hook: pre-install
spec:
  restartPolicy: Never
  containers:
    - name: web
      image: example.test/web:1
  serviceAccountName: web
