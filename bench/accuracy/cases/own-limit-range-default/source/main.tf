resource "helm_release" "app" {
  name       = "app"
  namespace  = "own-limit-range-default-ns"
  repository = "http://127.0.0.1:18879/own-limit-range-default"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
