provider "aws" {
  region = "us-east-1"
}

module "cluster" {
  source = "../../modules/cluster"
  name   = "shop-prod"
}
