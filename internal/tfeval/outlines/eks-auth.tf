# The aws-auth submodule of terraform-aws-modules/eks 20.

variable "create" { default = true }
variable "manage_aws_auth_configmap" { default = true }

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = var.create && var.manage_aws_auth_configmap ? 1 : 0
}
