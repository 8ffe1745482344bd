resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-delete-hook-account-ns"
  repository = "http://127.0.0.1:18879/ok-delete-hook-account"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  count      = var.step == 1 ? 1 : 0
  timeout    = 60
}
