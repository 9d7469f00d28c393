-- Sorts names by the numbers in them: `build-9` before `build-10`.
create macro internal.name_order(name) as
regexp_replace(regexp_replace(name, '\d+', '00000000000000000000\0', 'g'), '0*(\d{20})', '\1', 'g') || chr(1) || name;
