resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-schema-ratchets-ns"
  repository = "http://127.0.0.1:18879/ok-schema-ratchets"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
