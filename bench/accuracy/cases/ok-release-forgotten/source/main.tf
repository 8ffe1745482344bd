removed {
  from = helm_release.app

  lifecycle {
    destroy = false
  }
}
