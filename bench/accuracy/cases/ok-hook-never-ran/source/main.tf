resource "helm_release" "app" {
  name             = "app"
  namespace        = "ok-hook-never-ran-ns"
  repository       = "http://127.0.0.1:18879/ok-hook-never-ran"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  disable_webhooks = var.step == 1
  values           = [yamlencode({ level = var.step })]
}
