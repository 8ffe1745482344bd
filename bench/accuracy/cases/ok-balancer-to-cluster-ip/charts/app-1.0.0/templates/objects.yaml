apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  type: {{ .Values.type }}
  externalTrafficPolicy: Local
  ports: [{ port: 80 }]
