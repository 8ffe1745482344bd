resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-job-random-name-ns"
  repository = "http://127.0.0.1:18879/ok-job-random-name"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
