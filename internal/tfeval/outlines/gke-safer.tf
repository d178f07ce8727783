# The safer-cluster submodules of terraform-google-modules/kubernetes-engine, which call another of its submodules.

variable "name" { default = null }
variable "project_id" { default = null }
variable "regional" { default = true }
variable "region" { default = null }
variable "zones" { default = [] }
variable "enable_private_endpoint" { default = true }
variable "dns_allow_external_traffic" { default = null }

module "gke" {
  source = "terraform-google-modules/kubernetes-engine/google//modules/beta-private-cluster"

  name       = var.name
  project_id = var.project_id
  regional   = var.regional
  region     = var.region
  zones      = var.zones

  enable_private_endpoint    = var.enable_private_endpoint
  dns_allow_external_traffic = var.dns_allow_external_traffic
}

output "ca_certificate" { value = module.gke.ca_certificate }
output "endpoint" { value = module.gke.endpoint }
output "location" { value = module.gke.location }
output "name" { value = module.gke.name }
