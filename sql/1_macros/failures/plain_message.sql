-- The body of a line as wordings see it: single spaces, and each of CANN's messages on a line of its own as `ID: text`,
-- without process, time, trailer and fixed advice.
create macro internal.plain_message(body) as
trim(
    regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
        replace(body, chr(9), ' '),
        '\[PID ?: ?\d+\] *|\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d[.\d]* *'
            || '|(?:Possible (?:Cause|Reason)|Solution) ?:.*?(?:TraceBack|$)', '', 'g'),
        '(?:\bE[A-Z0-9]\d{4} *)?[\w/]*\((E[A-Z0-9]\d{4})\) ?: *', '\1: ', 'g'),
        '\bE[A-Z0-9]\d{4}: +(?i:Inner|Internal) (?i:Error)(?:, Please contact support engineer)?[!.]? *', '', 'g'),
        '\[FUNC:.*?\[LINE:\d+\] *', chr(10), 'g'),
        '  +', ' ', 'g'),
    ' ' || chr(10) || chr(13)
);
