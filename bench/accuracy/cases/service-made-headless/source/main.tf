resource "helm_release" "app" {
  name       = "app"
  namespace  = "service-made-headless-ns"
  repository = "http://127.0.0.1:18879/service-made-headless"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ headless = var.step == 2 })]
}
