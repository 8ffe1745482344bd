apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: {{ .Values.level | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: notes
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
data:
  level: info
