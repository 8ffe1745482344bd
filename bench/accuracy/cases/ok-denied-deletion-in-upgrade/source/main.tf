resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-denied-deletion-in-upgrade-ns"
  repository = "http://127.0.0.1:18879/ok-denied-deletion-in-upgrade"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
