-- Whether a text fits a pattern that a team wrote. Only `*` is special, since test ids are full of brackets. An empty
-- pattern fits anything, and no other fits null.
create macro internal.fits(subject, pattern) as
coalesce(pattern, '') = ''
or coalesce(subject like replace(regexp_replace(pattern, '[%_!]', '!\0', 'g'), '*', '%') escape '!', false);
