resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-null-removes-default-ns"
  repository = "http://127.0.0.1:18879/ok-null-removes-default"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = var.step == 1 ? [] : [yamlencode({ probe = { httpGet = null, exec = { command = ["true"] } } })]
}
