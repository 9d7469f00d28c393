-- The page that lists the commits after `good` up to `bad`. With no `repository`, that of a GitHub or GitLab CI page.
create macro internal.commits_link(repository, ci_url, good, bad) as
case when regexp_full_match(good || ' ' || bad, '(?i)[0-9a-f]{7,64} [0-9a-f]{7,64}')
    and not starts_with(good, bad) and not starts_with(bad, good)
then internal.web_link(
    coalesce(repository, nullif(regexp_extract(ci_url, '^(.+?)/(actions/runs|-/pipelines|-/jobs)/\d', 1), ''))
    || if(regexp_matches(concat(repository, ' ', ci_url), '://[^/]*gitlab|/-/(pipelines|jobs)/'), '/-', '')
    || '/compare/' || good || '...' || bad
)
end;
