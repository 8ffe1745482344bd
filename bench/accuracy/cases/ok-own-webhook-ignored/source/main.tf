resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-own-webhook-ignored-ns"
  repository = "http://127.0.0.1:18879/ok-own-webhook-ignored"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
