resource "helm_release" "app" {
  name       = "app"
  namespace  = "role-ref-kind-ns"
  repository = "http://127.0.0.1:18879/role-ref-kind"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
