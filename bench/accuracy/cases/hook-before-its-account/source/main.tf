resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-before-its-account-ns"
  repository = "http://127.0.0.1:18879/hook-before-its-account"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  timeout    = 10
}
