provider "google" {
  project = "acme"
}

resource "google_container_cluster" "this" {
  name               = "beta"
  location           = "europe-west1"
  initial_node_count = 1
}
