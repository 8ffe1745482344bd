resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-install-only-guard-ns"
  repository = "http://127.0.0.1:18879/ok-install-only-guard"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ bootstrap = var.step == 1 })]
}
