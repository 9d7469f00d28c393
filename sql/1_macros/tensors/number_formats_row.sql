-- `internal.number_formats` as a single row, which DuckDB can look into far more quickly than it could join.
create view internal.number_formats_row as
select
    flatten(list(scales order by names)) as scales,
    map_from_entries(flatten(list(list_transform(names, lambda name: (name, format))))) as formats
from internal.number_formats;
