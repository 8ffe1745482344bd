resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-crd-version-moved-ns"
  repository = "http://127.0.0.1:18879/ok-crd-version-moved"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
