"""Views and macros, one file each. `kdump_etl.query.catalog` reads them."""
