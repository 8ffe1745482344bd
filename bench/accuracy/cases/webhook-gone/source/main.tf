resource "helm_release" "app" {
  name       = "app"
  namespace  = "webhook-gone-ns"
  repository = "http://127.0.0.1:18879/webhook-gone"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
