resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-becomes-object-ns"
  repository = "http://127.0.0.1:18879/hook-becomes-object"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
