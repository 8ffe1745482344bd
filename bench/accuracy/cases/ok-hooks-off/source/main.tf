resource "helm_release" "app" {
  name             = "app"
  namespace        = "ok-hooks-off-ns"
  repository       = "http://127.0.0.1:18879/ok-hooks-off"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  disable_webhooks = true
  values           = [yamlencode({ level = var.step })]
}
