apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: hook-succeeded
    helm.sh/hook-weight: "-1"
---
apiVersion: v1
kind: Pod
metadata:
  name: cleanup
  annotations:
    helm.sh/hook: post-delete
spec:
  restartPolicy: Never
  containers:
    - name: web
      image: example.test/web:1
  serviceAccountName: web
