provider "azurerm" {
  features {}
}

resource "azurerm_kubernetes_cluster" "this" {
  for_each            = { alpha = [], beta = ["entra"] }
  name                = each.key
  dns_prefix          = each.key
  location            = "West Europe"
  resource_group_name = "Platform"

  default_node_pool {
    name       = "default"
    node_count = 1
    vm_size    = "Standard_D2_v2"
  }

  identity {
    type = "SystemAssigned"
  }

  dynamic "azure_active_directory_role_based_access_control" {
    for_each = each.value
    content {
      azure_rbac_enabled = true
      tenant_id          = "aaaaaaaa-0000-0000-0000-000000000001"
    }
  }
}
