-- Whether an outcome counts against a case.
create macro internal.is_failure(outcome) as outcome in ('failed', 'error', 'timeout');
