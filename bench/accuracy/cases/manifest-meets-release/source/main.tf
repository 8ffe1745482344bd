resource "helm_release" "app" {
  name       = "app"
  namespace  = "manifest-meets-release-ns"
  repository = "http://127.0.0.1:18879/manifest-meets-release"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}

resource "kubernetes_manifest" "settings" {
  count = var.step - 1
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "settings", namespace = "manifest-meets-release-ns" }
    data       = { level = "info" }
  }
}
