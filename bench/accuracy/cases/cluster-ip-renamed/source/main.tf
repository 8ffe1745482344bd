resource "helm_release" "app" {
  name       = "app"
  namespace  = "cluster-ip-renamed-ns"
  repository = "http://127.0.0.1:18879/cluster-ip-renamed"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false
}
