# terraform-aws-modules/eks. It writes aws-auth by default through 17, on request in
# 18 and 19, and never from 20.

variable "is_before_18" {}
variable "is_before_19" {}
variable "is_from_19" {}

variable "create" { default = true }
variable "create_eks" { default = true }
variable "name" { default = null }
variable "cluster_name" { default = null }
variable "outpost_config" { default = null }
variable "manage_aws_auth" { default = true }
variable "manage_aws_auth_configmap" { default = false }
variable "create_aws_auth_configmap" { default = false }

resource "aws_eks_cluster" "this" {
  count = var.create && var.create_eks ? 1 : 0
  name  = try(coalesce(var.cluster_name, var.name), null)

  outpost_config = var.outpost_config
}

resource "kubernetes_config_map" "aws_auth" {
  count = var.create && var.create_eks && (var.is_before_18 && var.manage_aws_auth || var.create_aws_auth_configmap) ? 1 : 0
}

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = var.create && var.manage_aws_auth_configmap ? 1 : 0
}

output "cluster_arn" { value = one(aws_eks_cluster.this[*].arn) }
output "cluster_certificate_authority_data" { value = one(aws_eks_cluster.this[*].certificate_authority[0].data) }
output "cluster_endpoint" { value = one(aws_eks_cluster.this[*].endpoint) }

# Through 18 this is the cluster's name. From 19 it is the ID on Outposts, and otherwise empty.
output "cluster_id" {
  value      = var.is_from_19 ? one(aws_eks_cluster.this[*].cluster_id) : one(aws_eks_cluster.this[*].name)
  offered_if = var.is_before_19
}

# Most of 18, and all before it, lack this.
output "cluster_name" {
  value      = one(aws_eks_cluster.this[*].name)
  offered_if = var.is_from_19
}
