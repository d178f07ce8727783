provider "kubernetes" {
  config_path    = "~/.kube/config"
  config_context = "shop-dev"
}

module "shop" {
  source = "../../modules/shop"
}
