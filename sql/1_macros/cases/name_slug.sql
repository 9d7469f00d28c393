-- What is left of a test id in a folder's name, however it was made safe for the file system.
create macro internal.name_slug(name) as
trim(regexp_replace(regexp_replace(lower(name) || '_', '[^\pL\pN]+', '_', 'g'), '_py_', '_'), '_');
