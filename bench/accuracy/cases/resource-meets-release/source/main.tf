resource "helm_release" "app" {
  name       = "app"
  namespace  = "resource-meets-release-ns"
  repository = "http://127.0.0.1:18879/resource-meets-release"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}

resource "kubernetes_service_account_v1" "app" {
  count = var.step - 1
  metadata {
    name      = "app"
    namespace = "resource-meets-release-ns"
  }
}
