apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  clusterIP: ""
  ports: [{ port: {{ .Values.port }} }]
