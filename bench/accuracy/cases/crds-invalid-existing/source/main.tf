resource "helm_release" "app" {
  name       = "app"
  namespace  = "crds-invalid-existing-ns"
  repository = "http://127.0.0.1:18879/crds-invalid-existing"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
