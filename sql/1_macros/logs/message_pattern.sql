-- A log message without what changes from night to night: temporary folders, addresses, hashes and numbers.
-- CANN's message ids, such as EZ9999, and result codes, such as 507015, stay.
create macro internal.message_pattern(message) as
regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
    left(split_part(message, chr(10), 1), 1000),
    '/(tmp|dev/shm)/[^/\s\],;]+', '/\1/#', 'g'),
    '(?i)0x[0-9a-f]+|\(nil\)|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,}', '#', 'g'),
    '\b[0-9a-f]*\d[0-9a-f]*[a-f][0-9a-f]*\b|\b[a-f]+\d[0-9a-f]*\b', '#', 'g'),
    '(\bE[A-Z0-9]\d{4}\b|(?i:code|result|ret)(?: is)?\W{1,3}[1-5]\d7\d{3}\b)|-?\d+', '\1#', 'g'),
    '(\d)#', '\1', 'g'),
    '#(?:[\s.,:#-]*#)+', '#', 'g'),
    '\s+', ' ', 'g');
