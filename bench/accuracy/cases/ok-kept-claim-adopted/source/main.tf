resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-kept-claim-adopted-ns"
  repository = "http://127.0.0.1:18879/ok-kept-claim-adopted"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
