# Azure/aks.

variable "cluster_name" { default = null }
variable "prefix" { default = null }
variable "resource_group_name" { default = null }
variable "not_installed" {}
variable "is_from_6" {}
variable "role_based_access_control_enabled" { default = false }
variable "rbac_aad" { default = true }
variable "rbac_aad_managed" { default = false }
variable "rbac_aad_azure_rbac_enabled" { default = false }
variable "local_account_disabled" { default = null }
variable "private_cluster_enabled" { default = null }

locals {
  # The versions differ in what switches Entra ID on, so only these two cases are sure.
  has_entra   = var.role_based_access_control_enabled == true && var.rbac_aad == true && (var.rbac_aad_managed == true || var.rbac_aad_azure_rbac_enabled == true)
  lacks_entra = var.is_from_6 && var.role_based_access_control_enabled != true
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = var.cluster_name != null ? var.cluster_name : try("${var.prefix}-aks", null)
  resource_group_name = var.resource_group_name

  local_account_disabled  = var.local_account_disabled
  private_cluster_enabled = var.private_cluster_enabled

  dynamic "azure_active_directory_role_based_access_control" {
    for_each = local.has_entra ? [1] : local.lacks_entra ? [] : var.not_installed
    content {}
  }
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
