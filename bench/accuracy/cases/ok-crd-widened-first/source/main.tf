resource "helm_release" "crds" {
  name       = "crds"
  namespace  = "ok-crd-widened-first-ns"
  repository = "http://127.0.0.1:18879/ok-crd-widened-first"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ crds = true, modes = slice(["slow", "fast"], 0, var.step) })]
}

resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-crd-widened-first-ns"
  repository = "http://127.0.0.1:18879/ok-crd-widened-first"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
  values     = [yamlencode({ mode = var.step == 1 ? "slow" : "fast" })]
  depends_on = [helm_release.crds]
}
