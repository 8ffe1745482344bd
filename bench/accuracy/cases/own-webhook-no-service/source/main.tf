resource "helm_release" "app" {
  name       = "app"
  namespace  = "own-webhook-no-service-ns"
  repository = "http://127.0.0.1:18879/own-webhook-no-service"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
