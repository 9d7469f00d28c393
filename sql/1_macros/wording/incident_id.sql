-- The short, lasting name of a cause.
create macro internal.incident_id(cause) as left(md5(cause), 10);
