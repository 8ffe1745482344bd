apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: example.test/web:1
          env:
            - { name: MODE, value: web }
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: database, key: url }
