apiVersion: ok-schema-ratchets-ns.example.test/v1
kind: Widget
metadata:
  name: main
spec:
  size: 20
  mode: slow
