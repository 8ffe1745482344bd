resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-deletion-denied-ns"
  repository = "http://127.0.0.1:18879/hook-deletion-denied"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
