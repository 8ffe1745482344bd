{{- if .Values.crds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.ok-crd-widened-first-ns.example.test
spec:
  group: ok-crd-widened-first-ns.example.test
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
                mode: { type: string, enum: {{ toJson .Values.modes }} }
{{- else }}
apiVersion: ok-crd-widened-first-ns.example.test/v1
kind: Widget
metadata:
  name: main
spec:
  mode: {{ .Values.mode }}
{{- end }}
