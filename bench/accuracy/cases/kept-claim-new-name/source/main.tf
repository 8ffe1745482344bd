resource "helm_release" "app" {
  name       = var.step == 1 ? "app" : "shop"
  namespace  = "kept-claim-new-name-ns"
  repository = "http://127.0.0.1:18879/kept-claim-new-name"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
