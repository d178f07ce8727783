namespace: shop
rules:
  - match: {cluster: shop-prod}
    protect: true
