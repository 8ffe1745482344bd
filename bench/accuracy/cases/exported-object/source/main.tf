resource "helm_release" "app" {
  name       = "app"
  namespace  = "exported-object-ns"
  repository = "http://127.0.0.1:18879/exported-object"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
