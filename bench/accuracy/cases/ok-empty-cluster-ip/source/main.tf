resource "helm_release" "app" {
  name         = "app"
  namespace    = "ok-empty-cluster-ip-ns"
  repository   = "http://127.0.0.1:18879/ok-empty-cluster-ip"
  chart        = "app"
  version      = "1.0.0"
  wait         = false
  force_update = true
  values       = [yamlencode({ port = 80 + var.step })]
}
