"""Views and macros, one file each. `kdump_etl.derive.catalog` reads them."""
