# The GKE modules of GoogleCloudPlatform/cloud-foundation-fabric.

variable "name" { default = null }
variable "location" { default = null }
variable "project_id" { default = null }

resource "google_container_cluster" "cluster" {
  name     = var.name
  location = var.location
  project  = var.project_id
}

output "ca_certificate" { value = google_container_cluster.cluster.master_auth[0].cluster_ca_certificate }
output "dns_endpoint" { value = google_container_cluster.cluster.control_plane_endpoints_config[0].dns_endpoint_config[0].endpoint }
output "endpoint" { value = google_container_cluster.cluster.endpoint }
output "location" { value = google_container_cluster.cluster.location }
output "name" { value = google_container_cluster.cluster.name }
