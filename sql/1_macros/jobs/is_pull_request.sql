-- Whether a run tests a proposed change, by the names that CI services and people give to those.
create macro internal.is_pull_request(run_id, branch) as
regexp_matches(
    coalesce(branch, run_id),
    '(?i)^(?:refs/)?(?:pr|mr|pull|pull[-_]request|merge[-_]requests?)[-_/#]?\d|^\d+/(?:merge|head)$'
);
