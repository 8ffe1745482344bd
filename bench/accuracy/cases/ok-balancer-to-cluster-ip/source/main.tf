resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-balancer-to-cluster-ip-ns"
  repository = "http://127.0.0.1:18879/ok-balancer-to-cluster-ip"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ type = var.step == 1 ? "LoadBalancer" : "ClusterIP" })]
}
