resource "terraform_data" "selector" {
  input = var.step
}

resource "helm_release" "app" {
  name       = "app"
  namespace  = "ok-replaced-with-selector-ns"
  repository = "http://127.0.0.1:18879/ok-replaced-with-selector"
  chart      = "app"
  version    = "${var.step}.0.0"
  wait       = false

  lifecycle {
    replace_triggered_by = [terraform_data.selector]
  }
}
