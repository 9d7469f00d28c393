-- The host process that a log file is named after; null for any other file.
create macro internal.pid_of_log(source) as
try_cast(regexp_extract(source, '(?:^|/)(?:plog-parser|plog|device)-(\d{1,10})[-_][^/]*$', 1) as bigint);
