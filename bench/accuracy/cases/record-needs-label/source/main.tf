resource "helm_release" "app" {
  name       = "app"
  namespace  = "record-needs-label-ns"
  repository = "http://127.0.0.1:18879/record-needs-label"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
