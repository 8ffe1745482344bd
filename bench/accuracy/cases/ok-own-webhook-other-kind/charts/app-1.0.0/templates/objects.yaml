apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ok-own-webhook-other-kind-ns
webhooks:
  - name: check.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: { name: operator, namespace: ok-own-webhook-other-kind-ns }
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: ok-own-webhook-other-kind-ns }
    rules: [{ apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [ingresses] }]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    helm.sh/hook: post-install
data:
  level: info
