-- The results, message ids and task return codes that a text reports. A number counts only after words that announce
-- one.
create macro internal.codes_in(text) as
[
    regexp_extract(found, '(ERR\d{5}|E[A-Z0-9]\d{4}|0x[0-9a-f]{2}|\d{6})\D{0,4}$', 1)
    for found in regexp_extract_all(
        text,
        '(?m)(?i:(?:runtime|ge|,) result|code(?: is)?|failed|returned|CANN failure'
            || '|\bret(?: is)?|\berrno|\berror|\bstatus)[ :=\[(]{1,4}'
            || '(?:[125]0[07]|[135]61|148)\d{3}(?:[^\w.]|\.\D|\.?$)'
            || '|(?:^|[ :(''"]|_name=)E[A-Z0-9]\d{4}(?:[:)\[]| +[A-Z\[]|$)|\) ERR\d{5}\b'
            || '|retCode=0x(?:2[567af]|3[012]|91)\b'
    )
];
