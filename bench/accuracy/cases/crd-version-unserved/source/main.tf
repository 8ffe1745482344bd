resource "helm_release" "app" {
  name       = "app"
  namespace  = "crd-version-unserved-ns"
  repository = "http://127.0.0.1:18879/crd-version-unserved"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
