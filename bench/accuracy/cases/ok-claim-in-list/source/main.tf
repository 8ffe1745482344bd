resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-claim-in-list-ns"
  repository = "http://127.0.0.1:18879/ok-claim-in-list"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
