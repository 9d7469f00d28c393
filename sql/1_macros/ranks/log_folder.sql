-- The folder that holds one server's logs, above those that CANN makes. A pid is unique only within it.
create macro internal.log_folder(part, source) as
regexp_replace(part || '/' || source, '(/(run|debug|security))?(/plog|/device-\d+)?/[^/]*$', '');
