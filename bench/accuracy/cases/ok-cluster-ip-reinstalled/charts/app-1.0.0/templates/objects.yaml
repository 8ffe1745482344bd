apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: { app: web }
  clusterIP: 10.96.0.203
  ports: [{ port: 80 }]
