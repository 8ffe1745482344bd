resource "helm_release" "app" {
  name             = "app"
  namespace        = "namespace-needs-label-ns"
  repository       = "http://127.0.0.1:18879/namespace-needs-label"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  create_namespace = true
}
