resource "helm_release" "app" {
  name       = var.step == 1 ? "app" : "shop"
  namespace  = "delete-hook-invalid-ns"
  repository = "http://127.0.0.1:18879/delete-hook-invalid"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
