-- A tensor's key for a reader, who need not be told that it is the first of its name.
create macro internal.tensor_name(tensor_key) as
coalesce(nullif(regexp_replace(tensor_key, '#0$', ''), ''), 'a tensor');
