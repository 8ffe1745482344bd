apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.crd-beside-its-object-ns.example.test
spec:
  group: crd-beside-its-object-ns.example.test
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: { type: integer }
---
apiVersion: crd-beside-its-object-ns.example.test/v1
kind: Widget
metadata:
  name: main
spec:
  size: 1
