provider "aws" {
  region = "eu-west-1"
}

module "cluster" {
  source = "../../modules/cluster"
  name   = "shop-dev"
}
