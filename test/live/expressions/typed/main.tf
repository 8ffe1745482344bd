variable "text" {
  type    = string
  default = null
}
variable "flag" {
  type    = bool
  default = null
}
variable "number" {
  type    = number
  default = null
}
variable "late_text" {
  type    = string
  default = null
}
variable "settings" {
  type    = object({ name = string, password = optional(string), replicas = optional(number, 1) })
  default = null
}
variable "late_shape" {
  type    = object({ name = string, password = optional(string), replicas = optional(number, 1) })
  default = null
}
variable "picked" {
  type    = object({ name = string, password = optional(string), replicas = optional(number, 1) })
  default = null
}
variable "merged" {
  type    = object({ name = string, password = optional(string), replicas = optional(number, 1) })
  default = null
}
variable "decoded" {
  type    = object({ name = string, password = optional(string), replicas = optional(number, 1) })
  default = null
}
variable "texts" {
  type    = map(string)
  default = null
}
variable "unique" {
  type    = set(string)
  default = null
}
variable "listed" {
  type    = list(string)
  default = null
}
variable "loose" {
  type    = list(any)
  default = null
}
variable "strict" {
  default  = "fallback"
  nullable = false
}
variable "late_null" {
  default  = "fallback"
  nullable = false
}
variable "lenient" { default = "fallback" }
variable "secret" {
  default   = "hunter2-default"
  sensitive = true
}

output "text" { value = var.text }
output "flag" { value = var.flag }
output "number" { value = var.number }
output "late_text" { value = var.late_text }
output "settings" { value = var.settings }
output "late_shape" { value = var.late_shape }
output "picked" { value = var.picked }
output "merged" { value = var.merged }
output "decoded" { value = var.decoded }
output "texts" { value = var.texts }
output "unique" { value = var.unique }
output "listed" { value = var.listed }
output "loose" { value = var.loose }
output "strict" { value = var.strict }
output "late_null" { value = var.late_null }
output "lenient" { value = var.lenient }
output "secret" {
  value     = var.secret
  sensitive = true
}
