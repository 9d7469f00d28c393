-- `internal.fits` for a message, whatever its letter case and line breaks.
create macro internal.fits_message(message, pattern) as
internal.fits(lower(regexp_replace(message, '\s+', ' ', 'g')), pattern);
