apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ok-own-webhook-ignored-ns
webhooks:
  - name: check.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      service: { name: operator, namespace: ok-own-webhook-ignored-ns }
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: ok-own-webhook-ignored-ns }
    rules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps] }]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    helm.sh/hook: post-install
data:
  level: info
