resource "helm_release" "app" {
  name       = "app"
  namespace  = "list-item-removed-ns"
  repository = "http://127.0.0.1:18879/list-item-removed"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ volumes = var.step == 1 ? ["cache", "uploads"] : ["uploads"] })]
}
