resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-pod-security-warns-ns"
  repository = "http://127.0.0.1:18879/ok-pod-security-warns"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
