# What the expressions in expressions.txt read. Every secret holds the word "hunter".

variable "password" {
  type      = string
  sensitive = true
  default   = "hunter2-password"
}
variable "logins" {
  type      = map(string)
  sensitive = true
  default   = { admin = "hunter2-admin", guest = "hunter2-guest" }
}
variable "env" { default = "prod" }
variable "on" { default = true }
variable "off" { default = false }
variable "none" {
  type    = string
  default = null
}
variable "empty" { default = "" }
variable "count_text" {
  type    = string
  default = 3
}
variable "size" {
  type    = number
  default = "2.50"
}
variable "zones" {
  type    = list(string)
  default = ["b", "a", "c"]
}
variable "nested_lists" { default = [["a", "b"], [], ["c"]] }
variable "ports" {
  type    = set(number)
  default = [8080, 443, 80, 443]
}
variable "names" {
  type    = set(string)
  default = ["web", "Api", "db", "10", "9"]
}
variable "labels" {
  type    = map(string)
  default = { team = "core", tier = 1, public = true }
}
variable "anything" {
  type    = any
  default = { image = { tag = "1.10" }, replicas = 2, hosts = ["a", "b"] }
}
variable "mixed" {
  type    = map(any)
  default = { a = 1, b = "two", c = true }
}
variable "pair" {
  type    = tuple([string, number, bool])
  default = [1, "2", "true"]
}
variable "users" {
  type = list(object({
    name  = string
    role  = optional(string, "viewer")
    quota = optional(number)
    tls   = optional(object({ enabled = optional(bool, true), issuer = optional(string, "letsencrypt") }), {})
  }))
  default = [{ name = "ann", role = "admin", quota = "5" }, { name = "bob", role = null }, { name = "cy", tls = { enabled = false } }]
}
variable "rules" {
  type    = set(object({ host = string, port = number }))
  default = [{ host = "z", port = 1 }, { host = "a", port = 2 }, { host = "z", port = 1 }]
}
variable "no_object" {
  type    = object({ a = optional(string, "x") })
  default = null
}

resource "terraform_data" "late" {
  input = { name = "late", n = 2, on = true, list = ["x", "y"], map = { k = "v" } }
}
resource "terraform_data" "many" {
  count = 2
  input = "n${count.index}"
}
resource "terraform_data" "none" {
  count = 0
}
resource "terraform_data" "keyed" {
  for_each = toset(["b", "a"])
  input    = each.value
}

locals {
  late     = terraform_data.late.output
  template = file("values.tftpl")
  sites    = { a = { host = "a.example.com", password = var.password }, b = { host = "b.example.com", password = "none" } }
  apps = [
    { name = "web", team = "x", port = 80, enabled = true },
    { name = "api", team = "y", port = 8080, enabled = false },
    { name = "db", team = "x", port = 5432, enabled = true },
  ]
  indented = <<-EOT
    hosts:
    %{~for zone in var.zones}
      - ${zone}.${var.env}
    %{~endfor}
    %{if var.on~}
    tls: true
    %{else~}
    tls: false
    %{endif~}
    literal: $${x} %%{y}
  EOT
  nested   = <<EOT
config:
  ${indent(2, yamlencode({ user = "app", password = var.password }))}
list: ${jsonencode(var.zones)}
  ${~local.late.name~}
EOT
}

module "typed" {
  source     = "./typed"
  text       = 1 + 1
  flag       = var.on
  number     = var.count_text
  late_text  = local.late.n
  strict     = var.none
  lenient    = var.none
  late_null  = local.late.on ? null : "x"
  settings   = { name = var.env, password = var.password, extra = "dropped" }
  late_shape = local.late
  picked     = local.late.on ? { name = "a" } : { name = "b" }
  merged     = merge(var.anything, { name = 1 })
  decoded    = jsondecode("{\"name\": 5}")
  texts      = { a = 1, b = var.on, c = local.late.n, d = length(var.zones) }
  unique     = concat(var.zones, ["a"])
  listed     = var.names
  loose      = [1, "a", true]
  secret     = "hunter2-input"
}

module "each" {
  source   = "./typed"
  for_each = { x = "1", y = "2" }
  text     = "${each.key}${each.value}"
}
