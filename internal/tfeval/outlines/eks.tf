# terraform-aws-modules/eks. It writes aws-auth by default through 17, on request in
# 18 and 19, and never from 20. From 19 its public endpoint is off by default, and from
# 20 only access entries admit anyone.

variable "is_before_18" {}
variable "is_before_19" {}
variable "is_from_19" {}
variable "is_from_20" {}
variable "not_installed" {}

variable "create" { default = true }
variable "create_eks" { default = true }
variable "name" { default = null }
variable "cluster_name" { default = null }
variable "outpost_config" { default = null }
variable "manage_aws_auth" { default = true }
variable "manage_aws_auth_configmap" { default = false }
variable "create_aws_auth_configmap" { default = false }
variable "endpoint_public_access" { default = null }
variable "cluster_endpoint_public_access" { default = null }
variable "enable_cluster_creator_admin_permissions" { default = false }
variable "access_entries" { default = {} }

locals {
  creator = { cluster_creator = { principal_arn = var.not_installed, policy_associations = { admin = {} } } }
  entries = var.create ? merge(var.enable_cluster_creator_admin_permissions ? local.creator : {}, var.access_entries) : {}
}

resource "aws_eks_cluster" "this" {
  count = var.create && var.create_eks ? 1 : 0
  name  = try(coalesce(var.cluster_name, var.name), null)

  outpost_config = var.outpost_config

  vpc_config {
    endpoint_public_access = coalesce(var.endpoint_public_access, var.cluster_endpoint_public_access, !var.is_from_19)
  }

  dynamic "access_config" {
    for_each = var.is_from_20 ? [1] : []
    content {
      bootstrap_cluster_creator_admin_permissions = false
    }
  }
}

resource "aws_eks_access_entry" "this" {
  for_each     = local.entries
  cluster_name = aws_eks_cluster.this[0].name
  type         = try(each.value.type, null)
}

resource "aws_eks_access_policy_association" "this" {
  for_each      = { for key, entry in local.entries : key => entry if length(try(entry.policy_associations, {})) > 0 }
  cluster_name  = aws_eks_cluster.this[0].name
  principal_arn = each.value.principal_arn
}

resource "kubernetes_config_map" "aws_auth" {
  count = var.create && var.create_eks && (var.is_before_18 && var.manage_aws_auth || var.create_aws_auth_configmap) ? 1 : 0
}

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = var.create && var.manage_aws_auth_configmap ? 1 : 0
}

output "cluster_arn" {
  value      = one(aws_eks_cluster.this[*].arn)
  depends_on = [aws_eks_access_policy_association.this]
}

output "cluster_certificate_authority_data" {
  value      = one(aws_eks_cluster.this[*].certificate_authority[0].data)
  depends_on = [aws_eks_access_policy_association.this]
}

output "cluster_endpoint" {
  value      = one(aws_eks_cluster.this[*].endpoint)
  depends_on = [aws_eks_access_policy_association.this]
}

# Through 18 this is the cluster's name. From 19 it is the ID on Outposts, and otherwise empty.
output "cluster_id" {
  value      = var.is_from_19 ? one(aws_eks_cluster.this[*].cluster_id) : one(aws_eks_cluster.this[*].name)
  offered_if = var.is_before_19
}

# Most of 18, and all before it, lack this.
output "cluster_name" {
  value      = one(aws_eks_cluster.this[*].name)
  offered_if = var.is_from_19
  depends_on = [aws_eks_access_policy_association.this]
}
