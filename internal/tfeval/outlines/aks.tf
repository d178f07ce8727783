# Azure/aks.

variable "cluster_name" { default = null }
variable "prefix" { default = null }
variable "resource_group_name" { default = null }

resource "azurerm_kubernetes_cluster" "main" {
  name                = var.cluster_name != null ? var.cluster_name : try("${var.prefix}-aks", null)
  resource_group_name = var.resource_group_name
}

output "aks_id" { value = azurerm_kubernetes_cluster.main.id }
output "aks_name" { value = azurerm_kubernetes_cluster.main.name }
output "client_certificate" { value = try(azurerm_kubernetes_cluster.main.kube_config[0].client_certificate, "") }
output "client_key" { value = try(azurerm_kubernetes_cluster.main.kube_config[0].client_key, "") }
output "cluster_ca_certificate" { value = try(azurerm_kubernetes_cluster.main.kube_config[0].cluster_ca_certificate, "") }
output "host" { value = try(azurerm_kubernetes_cluster.main.kube_config[0].host, "") }
output "admin_client_certificate" { value = try(azurerm_kubernetes_cluster.main.kube_admin_config[0].client_certificate, "") }
output "admin_client_key" { value = try(azurerm_kubernetes_cluster.main.kube_admin_config[0].client_key, "") }
output "admin_cluster_ca_certificate" { value = try(azurerm_kubernetes_cluster.main.kube_admin_config[0].cluster_ca_certificate, "") }
output "admin_host" { value = try(azurerm_kubernetes_cluster.main.kube_admin_config[0].host, "") }
output "username" { value = try(azurerm_kubernetes_cluster.main.kube_config[0].username, "") }
output "password" { value = try(azurerm_kubernetes_cluster.main.kube_config[0].password, "") }
output "admin_username" { value = try(azurerm_kubernetes_cluster.main.kube_admin_config[0].username, "") }
output "admin_password" { value = try(azurerm_kubernetes_cluster.main.kube_admin_config[0].password, "") }
