resource "helm_release" "app" {
  name       = "app"
  namespace  = "class-cannot-expand-ns"
  repository = "http://127.0.0.1:18879/class-cannot-expand"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ size = "${var.step}Gi" })]
}
