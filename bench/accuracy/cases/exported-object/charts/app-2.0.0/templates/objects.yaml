apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  resourceVersion: "123"
data:
  level: info
