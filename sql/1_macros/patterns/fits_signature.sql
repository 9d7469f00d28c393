-- `internal.fits` for a signature or its short id, whatever its letter case.
create macro internal.fits_signature(signature, pattern) as
internal.fits(lower(signature), pattern) or internal.fits(left(md5(signature), 8), pattern);
