apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: {{ .Values.level | quote }}
---
{{- $live := lookup "v1" "Secret" .Release.Namespace "login" }}
apiVersion: v1
kind: Secret
metadata:
  name: login
immutable: true
data:
  password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) $live }}
