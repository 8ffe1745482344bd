resource "helm_release" "app" {
  name       = "app"
  namespace  = "hook-runs-twice-ns"
  repository = "http://127.0.0.1:18879/hook-runs-twice"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
