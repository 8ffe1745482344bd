apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  clusterIP: 10.96.0.201
  ports: [{ port: 80 }]
