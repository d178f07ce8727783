# aws-ia/terraform-aws-eks-blueprints, which was a module through 4. It calls
# terraform-aws-modules/eks, and writes aws-auth itself.

variable "create_eks" { default = true }
variable "cluster_name" { default = "" }

module "aws_eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "18.0.0"

  create = var.create_eks
  # Without a name, early versions make one up from other arguments.
  cluster_name = var.cluster_name != "" ? var.cluster_name : null
}

resource "kubernetes_config_map" "aws_auth" {
  count = var.create_eks ? 1 : 0
}

output "eks_cluster_arn" { value = module.aws_eks.cluster_arn }
output "eks_cluster_certificate_authority_data" { value = module.aws_eks.cluster_certificate_authority_data }
output "eks_cluster_endpoint" { value = module.aws_eks.cluster_endpoint }
output "eks_cluster_id" { value = module.aws_eks.cluster_id }
