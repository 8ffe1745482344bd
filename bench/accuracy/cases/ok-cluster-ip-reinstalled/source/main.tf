resource "helm_release" "app" {
  name       = "app-${var.step}"
  namespace  = "ok-cluster-ip-reinstalled-ns"
  repository = "http://127.0.0.1:18879/ok-cluster-ip-reinstalled"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
