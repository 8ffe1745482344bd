resource "helm_release" "app" {
  name       = "app"
  namespace  = "crd-moved-to-crds-ns"
  repository = "http://127.0.0.1:18879/crd-moved-to-crds"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
