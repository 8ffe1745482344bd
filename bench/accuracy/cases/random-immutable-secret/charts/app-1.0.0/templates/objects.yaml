apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: {{ .Values.level | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: login
immutable: true
data:
  password: {{ randAlphaNum 16 | b64enc }}
