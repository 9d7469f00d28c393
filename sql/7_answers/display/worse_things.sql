-- One row per run and thing that is worse in it. A page opens on the one of most `urgency`.
create view internal.worse_things as
select
    run_id, job, case_name, kind, metric, tensor_key, status, detail, known_as, incident_id,
    case when status = 'unconfirmed' then 1 when known_as is not null then 2 when status = 'ongoing' then 3 else 4 end
        as urgency
from internal.judgements
where status <> 'fixed';
