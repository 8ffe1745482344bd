resource "helm_release" "app" {
  name       = "app"
  namespace  = "history-kept-ns"
  repository = "http://127.0.0.1:18879/history-kept"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
