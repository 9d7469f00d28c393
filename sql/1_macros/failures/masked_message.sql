-- A failure's message less what varies between nights: groups, addresses, folders, temporary names and numbers. The
-- widths of data types, the versions of operators and result codes stay.
create macro internal.masked_message(message) as
trim(left(
    regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
        left(message, 1000),
        '[\d.]+%\w+|(?:[\w.+~-]*/[\w.+~-]+)*/(?:\b|$)', '', 'g'),
        '(?i)0x[0-9a-f]+|\btmp\w{6,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,}', '#', 'g'),
        '((?i:int|float|bf|fp|complex)\d+|[a-z]V\d\b|[a-z]\d[dD]\b|(?i:code)(?: is)?\W{1,4}\d+)'
            || '|[-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?',
        '\1#', 'g'),
        '(\d[dD]?)#', '\1', 'g'),
        '#(?:[\s.,:#-]*#)+', '#', 'g'),
        '\s+', ' ', 'g'),
    240
), ' .');
