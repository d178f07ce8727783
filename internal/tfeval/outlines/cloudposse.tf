# cloudposse/eks-cluster. Before 1, the parts of its name were not always in one order.

variable "is_from_1" {}

variable "enabled" { default = null }
variable "context" { default = {} }
variable "namespace" { default = null }
variable "tenant" { default = null }
variable "environment" { default = null }
variable "stage" { default = null }
variable "name" { default = null }
variable "attributes" { default = [] }
variable "cluster_attributes" { default = ["cluster"] }
variable "delimiter" { default = null }
variable "label_order" { default = null }
variable "label_value_case" { default = null }
variable "regex_replace_chars" { default = null }
variable "id_length_limit" { default = null }
variable "endpoint_public_access" { default = true }

module "label" {
  source = "cloudposse/label/null"

  context             = var.context
  namespace           = var.namespace
  tenant              = var.tenant
  environment         = var.environment
  stage               = var.stage
  name                = var.name
  attributes          = concat(var.attributes != null ? var.attributes : [], var.cluster_attributes != null ? var.cluster_attributes : [])
  delimiter           = var.delimiter
  label_order         = var.label_order
  label_value_case    = var.label_value_case
  regex_replace_chars = var.regex_replace_chars
  id_length_limit     = var.id_length_limit
}

resource "aws_eks_cluster" "default" {
  count = coalesce(var.enabled, try(var.context.enabled, null), true) ? 1 : 0
  name  = var.is_from_1 ? module.label.id : null

  vpc_config {
    endpoint_public_access = var.endpoint_public_access
  }
}

output "eks_cluster_arn" { value = one(aws_eks_cluster.default[*].arn) }
output "eks_cluster_certificate_authority_data" { value = one(aws_eks_cluster.default[*].certificate_authority[0].data) }
output "eks_cluster_endpoint" { value = one(aws_eks_cluster.default[*].endpoint) }
output "eks_cluster_id" { value = one(aws_eks_cluster.default[*].id) }
