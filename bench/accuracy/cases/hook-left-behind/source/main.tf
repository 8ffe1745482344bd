resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-left-behind-ns"
  repository = "http://127.0.0.1:18879/hook-left-behind"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
  timeout    = 10
}
