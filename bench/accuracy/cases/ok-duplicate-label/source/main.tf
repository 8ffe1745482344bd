resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-duplicate-label-ns"
  repository = "http://127.0.0.1:18879/ok-duplicate-label"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = var.step == 1 ? [] : [yamlencode({ labels = { team = "shop" } })]
}
