resource "helm_release" "app" {
  name       = "app"
  namespace  = "delete-hook-left-behind-ns"
  repository = "http://127.0.0.1:18879/delete-hook-left-behind"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  count      = var.step == 1 ? 1 : 0
  timeout    = 10
}
