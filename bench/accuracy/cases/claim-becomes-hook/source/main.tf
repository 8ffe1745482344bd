resource "helm_release" "app" {
  name       = "app"
  namespace  = "claim-becomes-hook-ns"
  repository = "http://127.0.0.1:18879/claim-becomes-hook"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
