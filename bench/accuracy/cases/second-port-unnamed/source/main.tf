resource "helm_release" "app" {
  name       = "app"
  namespace  = "second-port-unnamed-ns"
  repository = "http://127.0.0.1:18879/second-port-unnamed"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ metrics = var.step == 2 })]
}
