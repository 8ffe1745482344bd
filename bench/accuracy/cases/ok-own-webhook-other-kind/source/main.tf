resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-own-webhook-other-kind-ns"
  repository = "http://127.0.0.1:18879/ok-own-webhook-other-kind"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
