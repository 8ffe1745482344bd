resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-release-forgotten-ns"
  repository = "http://127.0.0.1:18879/ok-release-forgotten"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
