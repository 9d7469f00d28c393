-- An address that a run stated, fit to stand in HTML, Markdown or a chat. Null unless it is a plain web address.
create macro internal.web_link(address) as
nullif(
    regexp_extract(
        replace(replace(replace(address, ' ', '%20'), '(', '%28'), ')', '%29'),
        '(?i)^https?://[^\pZ\pC<>"`\\|\[\]]+$'
    ),
    ''
);
