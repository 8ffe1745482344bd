apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  {{- if .Values.headless }}
  clusterIP: None
  {{- end }}
  ports: [{ port: 80 }]
