resource "helm_release" "app" {
  name             = var.step == 1 ? "app" : "shop"
  namespace        = "ok-delete-hook-was-off-ns"
  repository       = "http://127.0.0.1:18879/ok-delete-hook-was-off"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  disable_webhooks = var.step == 1
}
