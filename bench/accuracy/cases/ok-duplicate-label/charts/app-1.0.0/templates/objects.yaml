apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    team: platform
    {{- range $key, $value := .Values.labels }}
    {{ $key }}: {{ $value }}
    {{- end }}
data:
  level: info
