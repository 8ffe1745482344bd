apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: own-webhook-no-service-ns
webhooks:
  - name: check.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: { name: operator, namespace: own-webhook-no-service-ns }
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: own-webhook-no-service-ns }
    rules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps] }]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: a-hook
  annotations:
    helm.sh/hook: post-install
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    helm.sh/hook: post-install
data:
  level: info
