resource "helm_release" "app" {
  name       = "app"
  namespace  = "env-set-by-hand-ns"
  repository = "http://127.0.0.1:18879/env-set-by-hand"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
