load_from:
  - python_module:
      module_name: invoice_assets.definitions
      location_name: invoice_assets
