provider "kubernetes" {
  config_path = "~/.kube/config"
}

module "shop" {
  source = "../../modules/shop"
}
