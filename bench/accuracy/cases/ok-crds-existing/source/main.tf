resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-crds-existing-ns"
  repository = "http://127.0.0.1:18879/ok-crds-existing"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
