resource "helm_release" "app" {
  name             = var.step == 1 ? "app" : "shop"
  namespace        = "delete-hook-off-too-late-ns"
  repository       = "http://127.0.0.1:18879/delete-hook-off-too-late"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  disable_webhooks = var.step == 2
}
