resource "helm_release" "app" {
  name       = "app"
  namespace  = "upgrade-interrupted-ns"
  repository = "http://127.0.0.1:18879/upgrade-interrupted"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
