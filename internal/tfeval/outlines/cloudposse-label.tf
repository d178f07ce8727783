# cloudposse/label, which joins some words into a name. This holds for 0.24 and 0.25.
# For other versions, and for a name that has to be shortened, the name is left unknown.

variable "called_version" {}
variable "not_installed" {}

variable "context" { default = {} }
variable "enabled" { default = null }
variable "namespace" { default = null }
variable "tenant" { default = null }
variable "environment" { default = null }
variable "stage" { default = null }
variable "name" { default = null }
variable "attributes" { default = [] }
variable "delimiter" { default = null }
variable "label_order" { default = null }
variable "label_value_case" { default = null }
variable "regex_replace_chars" { default = null }
variable "id_length_limit" { default = null }

locals {
  arguments = {
    enabled             = var.enabled
    namespace           = var.namespace
    tenant              = var.tenant
    environment         = var.environment
    stage               = var.stage
    name                = var.name
    delimiter           = var.delimiter
    label_order         = var.label_order
    label_value_case    = var.label_value_case
    regex_replace_chars = var.regex_replace_chars
    id_length_limit     = var.id_length_limit
  }

  # An argument beats the context, except that attributes add up.
  merged     = { for key in keys(local.arguments) : key => local.arguments[key] != null ? local.arguments[key] : try(var.context[key], null) }
  inherited  = try(var.context.attributes, null)
  attributes = concat(local.inherited != null ? local.inherited : [], var.attributes != null ? var.attributes : [])

  # 0.24 has no tenant, and drops the one that a context brings.
  may_drop_tenant = length(regexall("0\\.24", var.called_version)) > 0
  tenant          = local.may_drop_tenant ? (local.merged.tenant != null ? var.not_installed : null) : local.merged.tenant
  given           = merge(local.merged, { tenant = local.tenant })

  enabled  = coalesce(local.given.enabled, true)
  unwanted = coalesce(local.given.regex_replace_chars, "/[^a-zA-Z0-9-]/")
  joiner   = local.given.delimiter != null ? local.given.delimiter : "-"

  # An empty order counts as none.
  given_order = local.given.label_order != null ? local.given.label_order : []
  order       = length(local.given_order) > 0 ? local.given_order : ["namespace", "environment", "stage", "name", "attributes"]

  words = { for key in ["namespace", "tenant", "environment", "stage", "name"] : key => lower(replace(local.given[key] != null ? local.given[key] : "", local.unwanted, "")) }
  tail  = distinct(compact([for word in compact(local.attributes) : lower(replace(word, local.unwanted, ""))]))
  id    = join(local.joiner, compact([for key in local.order : key == "attributes" ? join(local.joiner, local.tail) : local.words[key]]))

  has_known_rules = var.called_version == "" || length(regexall("^[~>= ]*(tags/|v)?0\\.2[45]([^0-9]|$)", var.called_version)) > 0
  is_lower_case   = coalesce(local.given.label_value_case, "lower") == "lower"
  limit           = coalesce(local.given.id_length_limit, 0)
  is_plain        = local.has_known_rules && local.is_lower_case && local.enabled
}

output "enabled" { value = local.enabled }
output "id" { value = local.is_plain && (local.limit == 0 || length(local.id) <= local.limit) ? local.id : var.not_installed }
output "namespace" { value = local.is_plain ? local.words.namespace : var.not_installed }
output "environment" { value = local.is_plain ? local.words.environment : var.not_installed }
output "stage" { value = local.is_plain ? local.words.stage : var.not_installed }
output "name" { value = local.is_plain ? local.words.name : var.not_installed }

output "context" {
  value = local.has_known_rules ? merge(var.not_installed, local.given, { attributes = local.attributes, enabled = local.enabled }) : var.not_installed
}
