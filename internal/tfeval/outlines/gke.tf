# terraform-google-modules/kubernetes-engine, and its cluster submodules.

variable "name" { default = null }
variable "project_id" { default = null }
variable "regional" { default = true }
variable "region" { default = null }
variable "zones" { default = [] }
variable "enable_private_endpoint" { default = false }
variable "dns_allow_external_traffic" { default = null }
variable "ip_endpoints_enabled" { default = null }

resource "google_container_cluster" "primary" {
  name     = var.name
  project  = var.project_id
  location = var.regional ? var.region : try(var.zones[0], null)

  private_cluster_config {
    enable_private_endpoint = var.enable_private_endpoint
  }

  control_plane_endpoints_config {
    dns_endpoint_config {
      allow_external_traffic = var.dns_allow_external_traffic
    }
    ip_endpoints_config {
      enabled = var.ip_endpoints_enabled
    }
  }
}

output "ca_certificate" { value = google_container_cluster.primary.master_auth[0].cluster_ca_certificate }
output "cluster_id" { value = google_container_cluster.primary.id }
output "endpoint" { value = google_container_cluster.primary.endpoint }
output "endpoint_dns" { value = google_container_cluster.primary.control_plane_endpoints_config[0].dns_endpoint_config[0].endpoint }
output "location" { value = google_container_cluster.primary.location }
output "name" { value = google_container_cluster.primary.name }
