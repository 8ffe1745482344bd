resource "helm_release" "app" {
  name             = "app"
  namespace        = var.step == 1 ? "namespace-changed-ns" : "namespace-changed-ns-new"
  repository       = "http://127.0.0.1:18879/namespace-changed"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  create_namespace = true
}
