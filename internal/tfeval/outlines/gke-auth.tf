# The auth submodule of terraform-google-modules/kubernetes-engine, which looks a cluster up.

variable "cluster_name" { default = null }
variable "location" { default = null }
variable "project_id" { default = null }
variable "use_private_endpoint" { default = false }

data "google_container_cluster" "gke_cluster" {
  name     = var.cluster_name
  location = var.location
  project  = var.project_id
}

locals {
  cluster = data.google_container_cluster.gke_cluster
}

output "cluster_ca_certificate" { value = base64decode(local.cluster.master_auth[0].cluster_ca_certificate) }
output "host" { value = "https://${var.use_private_endpoint == true ? local.cluster.private_cluster_config[0].private_endpoint : local.cluster.endpoint}" }
