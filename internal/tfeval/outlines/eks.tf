# terraform-aws-modules/eks. It writes aws-auth by default through 17, on request in
# 18 and 19, and never from 20.

variable "is_before_18" { default = false }
variable "create" { default = true }
variable "create_eks" { default = true }
variable "name" { default = null }
variable "cluster_name" { default = null }
variable "manage_aws_auth" { default = true }
variable "manage_aws_auth_configmap" { default = false }
variable "create_aws_auth_configmap" { default = false }

resource "aws_eks_cluster" "this" {
  count = var.create && var.create_eks ? 1 : 0
  name  = try(coalesce(var.cluster_name, var.name), null)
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
output "cluster_id" { value = one(aws_eks_cluster.this[*].id) }
output "cluster_name" { value = one(aws_eks_cluster.this[*].name) }
