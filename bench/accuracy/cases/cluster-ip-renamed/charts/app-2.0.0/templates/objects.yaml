apiVersion: v1
kind: Service
metadata:
  name: site
spec:
  selector: { app: web }
  clusterIP: 10.96.0.202
  ports: [{ port: 80 }]
