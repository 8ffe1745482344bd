resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-denied-deletion-kept-ns"
  repository = "http://127.0.0.1:18879/ok-denied-deletion-kept"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  count      = var.step == 1 ? 1 : 0
}
