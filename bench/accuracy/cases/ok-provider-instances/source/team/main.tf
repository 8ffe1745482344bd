terraform {
  required_providers {
    helm = { source = "hashicorp/helm" }
  }
}

variable "name" {
  type = string
}

resource "helm_release" "app" {
  name       = var.name
  namespace  = "ok-provider-instances-ns"
  repository = "http://127.0.0.1:18879/ok-provider-instances"
  chart      = "app"
  version    = "1.0.0"
  wait       = false
}
