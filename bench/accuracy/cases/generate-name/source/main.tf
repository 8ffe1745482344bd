resource "helm_release" "app" {
  name       = "app"
  namespace  = "generate-name-ns"
  repository = "http://127.0.0.1:18879/generate-name"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
