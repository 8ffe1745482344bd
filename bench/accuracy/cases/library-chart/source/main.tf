resource "helm_release" "app" {
  name       = "app"
  namespace  = "library-chart-ns"
  repository = "http://127.0.0.1:18879/library-chart"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
