resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-api-version-bump-ns"
  repository = "http://127.0.0.1:18879/ok-api-version-bump"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
