resource "helm_release" "app" {
  name       = "app"
  namespace  = "failed-install-forgotten-ns"
  repository = "http://127.0.0.1:18879/failed-install-forgotten"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ port = var.step == 1 ? 80800 : 8080 })]
}
