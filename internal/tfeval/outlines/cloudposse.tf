# cloudposse/eks-cluster.

variable "enabled" { default = null }
variable "context" { default = {} }

resource "aws_eks_cluster" "default" {
  count = coalesce(var.enabled, try(var.context.enabled, null), true) ? 1 : 0
}

output "eks_cluster_arn" { value = one(aws_eks_cluster.default[*].arn) }
output "eks_cluster_certificate_authority_data" { value = one(aws_eks_cluster.default[*].certificate_authority[0].data) }
output "eks_cluster_endpoint" { value = one(aws_eks_cluster.default[*].endpoint) }
output "eks_cluster_id" { value = one(aws_eks_cluster.default[*].id) }
