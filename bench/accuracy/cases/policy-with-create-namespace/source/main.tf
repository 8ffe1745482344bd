resource "helm_release" "app" {
  name             = "app"
  namespace        = "policy-with-create-namespace-ns"
  repository       = "http://127.0.0.1:18879/policy-with-create-namespace"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  create_namespace = true
}
