resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-event-capitals-ns"
  repository = "http://127.0.0.1:18879/hook-event-capitals"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
