-- The text with a capital letter and a full stop.
create macro internal.sentence(text) as upper(text[1]) || rtrim(text[2:], '.! ') || '.';
