resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-limit-range-after-claim-ns"
  repository = "http://127.0.0.1:18879/ok-limit-range-after-claim"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
