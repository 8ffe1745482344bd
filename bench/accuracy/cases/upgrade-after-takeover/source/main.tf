resource "helm_release" "old" {
  name       = "old"
  namespace  = "upgrade-after-takeover-ns"
  repository = "http://127.0.0.1:18879/upgrade-after-takeover"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}

resource "helm_release" "new" {
  name       = "new"
  namespace  = "upgrade-after-takeover-ns"
  repository = "http://127.0.0.1:18879/upgrade-after-takeover"
  chart      = "app"
  version    = "1.0.0"
  wait       = false

  take_ownership = true
  depends_on     = [helm_release.old]
}
