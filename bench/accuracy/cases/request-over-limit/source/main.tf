resource "helm_release" "app" {
  name       = "app"
  namespace  = "request-over-limit-ns"
  repository = "http://127.0.0.1:18879/request-over-limit"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ resources = { requests = { memory = var.step == 1 ? "128Mi" : "1Gi" } } })]
}
