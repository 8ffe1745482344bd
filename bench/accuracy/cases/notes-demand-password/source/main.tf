resource "helm_release" "app" {
  name       = "app"
  namespace  = "notes-demand-password-ns"
  repository = "http://127.0.0.1:18879/notes-demand-password"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
