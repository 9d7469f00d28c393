-- One row per series, job and test id that stands for a case of another name. All the runs of a series are consulted,
-- so a case has the same name on nights when its folder, or one of its reports, is absent.
--
-- @stored whole
-- @remembers internal.test_spellings: is_result and last(1 per job, test_id, origin, is_result)
-- @remembers internal.case_folders: last(1 per job, case_name)
create view internal.test_names as
with spellings as materialized (
    select
        {series: series, job: job} as scope, test_id, internal.test_path(test_id) as path,
        list(distinct origin) as origins
    from internal.test_spellings
    where is_result
    group by scope, test_id
),

tests as materialized (
    select
        scope,
        path,
        flatten(list(origins)) as origins,
        -- A console gives the id as pytest spells it; from JUnit it is only reconstructed.
        first(test_id order by not list_contains(origins, 'console'), test_id) as full_id
    from spellings
    group by scope, path
),

tails as materialized (
    select scope, path, origins, full_id, unnest([path[i:] for i in range(1, len(path) + 1)]) as tail
    from tests
),

-- Another kind of report may leave out the leading folders, or the class.
abbreviations as (
    select short.scope, short.path, any_value(tails.full_id) as full_id
    from tests as short
    join tails on tails.scope = short.scope and tails.tail = short.path and tails.path <> short.path
    group by short.scope, short.path
    having count(*) = 1 and not bool_or(list_has_any(short.origins, tails.origins))
),

aliases as (
    select
        scope,
        full_id,
        path[-1] as leaf,
        unnest([
            array_to_string(tail, '/'),
            if(len(tail) = 1, regexp_extract(tail[1], '^test_(.+)', 1), ''),
            if(len(tail) = 1, regexp_extract(tail[1], '\[(.+)\]$', 1), '')
        ]) as alias
    from tails
    anti join abbreviations using (scope, path)
),

folders as (
    select {series: series, job: job} as scope, case_name as folder, string_split(case_name, '/') as path
    from internal.case_folders
    group by scope, case_name
),

folder_tails as (
    select scope, folder, path[-1] as leaf, unnest([array_to_string(path[i:], '/') for i in range(1, len(path) + 1)])
        as alias
    from folders
),

-- The more of the name that agrees the better, and letter for letter is better than after sanitising.
matches as (
    select
        aliases.scope,
        full_id,
        folder,
        max(
            4 * length(internal.name_slug(aliases.alias)) + 2 * (folder = full_id)::int
            + (aliases.leaf = folder_tails.leaf)::int
        ) as score
    from aliases
    join folder_tails
        on folder_tails.scope = aliases.scope
        and internal.name_slug(folder_tails.alias) = internal.name_slug(aliases.alias)
    where regexp_matches(aliases.alias, '\pL')
    group by all
),

-- A folder that suits two tests equally well belongs to neither, and the other way round.
pairs as (
    select scope, full_id, folder
    from matches
    qualify count(*) over (partition by scope, folder order by score desc) = 1
        and count(*) over (partition by scope, full_id order by score desc) = 1
)

select spellings.scope.series, spellings.scope.job, spellings.test_id,
    coalesce(folder, abbreviations.full_id, tests.full_id) as case_name
from spellings
join tests using (scope, path)
left join abbreviations using (scope, path)
left join pairs on pairs.scope = spellings.scope and pairs.full_id = coalesce(abbreviations.full_id, tests.full_id)
where case_name <> spellings.test_id;
