resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-cron-job-template-ns"
  repository = "http://127.0.0.1:18879/ok-cron-job-template"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ level = var.step })]
}
