resource "helm_release" "app" {
  name       = "app"
  namespace  = "cluster-ip-taken-ns"
  repository = "http://127.0.0.1:18879/cluster-ip-taken"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
