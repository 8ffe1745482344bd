resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-order-by-name-ns"
  repository = "http://127.0.0.1:18879/hook-order-by-name"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  timeout    = 10
}
