# The safer-cluster submodules of terraform-google-modules/kubernetes-engine, which call another of its submodules.

variable "name" { default = null }
variable "project_id" { default = null }
variable "regional" { default = true }
variable "region" { default = null }
variable "zones" { default = [] }

module "gke" {
  source = "terraform-google-modules/kubernetes-engine/google//modules/beta-private-cluster"

  name       = var.name
  project_id = var.project_id
  regional   = var.regional
  region     = var.region
  zones      = var.zones
}

output "ca_certificate" { value = module.gke.ca_certificate }
output "endpoint" { value = module.gke.endpoint }
output "location" { value = module.gke.location }
output "name" { value = module.gke.name }
