provider "helm" {
  alias    = "by_team"
  for_each = { shop = 100, blog = 200 }
  qps      = each.value
}

module "team" {
  source    = "./team"
  for_each  = toset(["shop", "blog"])
  providers = { helm = helm.by_team[each.key] }
  name      = each.key
}
