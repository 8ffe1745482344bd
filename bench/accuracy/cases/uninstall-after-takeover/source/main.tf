resource "helm_release" "old" {
  count      = 2 - var.step
  name       = "old"
  namespace  = "uninstall-after-takeover-ns"
  repository = "http://127.0.0.1:18879/uninstall-after-takeover"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}

resource "helm_release" "new" {
  name       = "new"
  namespace  = "uninstall-after-takeover-ns"
  repository = "http://127.0.0.1:18879/uninstall-after-takeover"
  chart      = "app"
  version    = "1.0.0"
  wait       = false

  take_ownership = true
  depends_on     = [helm_release.old]
}
