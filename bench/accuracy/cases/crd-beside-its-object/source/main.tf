resource "helm_release" "app" {
  name       = "app"
  namespace  = "crd-beside-its-object-ns"
  repository = "http://127.0.0.1:18879/crd-beside-its-object"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
