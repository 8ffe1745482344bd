resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-password-looked-up-ns"
  repository = "http://127.0.0.1:18879/ok-password-looked-up"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
