-- How a type's numbers lie in words, given the `formats` of `internal.number_formats_row`.
create macro internal.number_format(formats, dtype) as
coalesce(formats[dtype], formats['raw']);
