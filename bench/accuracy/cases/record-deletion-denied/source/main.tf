resource "helm_release" "app" {
  name       = "app"
  namespace  = "record-deletion-denied-ns"
  repository = "http://127.0.0.1:18879/record-deletion-denied"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  count      = var.step == 1 ? 1 : 0
}
