-- One row per failure that blames something, with the cause of its root: the root's signature, or the suspect card
-- on which every fault of that signature lies. Timeouts look alike whatever held them up, so those that lead to a rank
-- are a cause of their own job.
create view internal.failure_causes as
with on_cards as (
    select run_id, signature, any_value(card) as card
    from (select run_id, signature, host, chip_id, die_id, base_kernel from faults where is_first and not is_stale)
        as fault
    left join internal.suspect_kernels as suspect
        on suspect.host is not distinct from fault.host and suspect.chip_id = fault.chip_id
        and suspect.die_id is not distinct from fault.die_id and suspect.base_kernel = fault.base_kernel
    group by run_id, signature
    having count(card) = count(*) and min(card) = max(card)
),

blaming as materialized (
    select run_id, job, case_name, failure_id, root_failure_id, is_root, kind, signature, summary, operator, is_wait,
        logged_at, line_no
    from failures
    where not is_stale and not is_provoked
),

roots as (
    select
        run_id,
        failure_id as root_failure_id,
        kind,
        signature,
        card,
        if(is_wait and is_rank_named, ' in ' || job, '') as scope,
        -- What is said of ranks must hold for every job that has the cause.
        count(distinct coalesce(if(is_wait, verdict, culprit), '')) over (partition by run_id, signature, scope) = 1
            or count(distinct job) over (partition by run_id, signature, scope) = 1 as do_jobs_agree,
        case
            when card is not null then 'Suspect card: ' || card || ', where unrelated kernels fault'
            -- A timeout says little of its cause.
            when is_wait and verdict is not null then concat(
                rtrim(regexp_extract(summary, '^[^:(]*')), ' (' || operator || ')', '. ',
                if(do_jobs_agree, verdict, 'No rank can be named.')
            )
            else concat(summary, ' (' || if(do_jobs_agree, culprit, null) || ')')
        end as title,
        card is not null or culprit is not null or is_wait and verdict is not null as has_culprit
    from blaming
    left join on_cards using (run_id, signature)
    left join (
        select
            run_id, failure_id, verdict, is_rank_named,
            if(state = 'root', concat(name, ' on ' || host), null) as culprit
        from internal.rank_voices
    ) using (run_id, failure_id)
    where is_root
)

select
    run_id,
    blaming.job,
    blaming.case_name,
    blaming.failure_id,
    blaming.is_root,
    blaming.logged_at,
    blaming.line_no,
    blaming.signature as own_signature,
    roots.signature,
    roots.kind,
    coalesce('card ' || card, 'failure ' || roots.signature || scope) as cause,
    title,
    has_culprit,
    case
        when card is not null then 'faults of one card'
        when roots.kind = 'other' then 'one message'
        else 'one failure signature'
    end as reason
from blaming
join roots using (run_id, root_failure_id);
