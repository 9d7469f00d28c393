-- One row per run, case and `size` of its memory, in MiB: what the gate judged, and also what it would not judge.
create view internal.memory_nights as
with logged as (
    select run_id, job, case_name, max(peak_bytes) as peak_bytes, sum(live_bytes)::bigint as live_bytes,
        bool_and(is_complete) as is_complete
    from memory_peaks
    group by all
)
select
    run_id, job, case_name, metric as size,
    coalesce(value, bytes) / 2 ** 20 as value,
    usual / 2 ** 20 as usual,
    limit_value / 2 ** 20 as limit_value,
    coalesce(is_bad, false) as is_bad,
    case
        when status is not null then ''
        when not is_complete then 'not judged: the log has lost lines'
        else 'not judged: the case failed'
    end as remark
from (from logged unpivot (bytes for metric in (peak_bytes, live_bytes)))
full join (from internal.shown_levels where family = 'memory') using (run_id, job, case_name, metric);
