provider "aws" {
  region = "us-east-1"
}

resource "aws_eks_cluster" "this" {
  for_each = { alpha = "us-east-1", beta = "eu-west-1" }
  name     = each.key
  region   = each.value
  role_arn = "arn:aws:iam::123456789012:role/eks"

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

output "clusters" {
  value = { for name, cluster in aws_eks_cluster.this : name => {
    arn      = cluster.arn
    endpoint = cluster.endpoint
    ca       = cluster.certificate_authority[0].data
  } }
}
