-- `tensor_history` as a page shows it. `holds` says in words what is not finite, and `urgency` is that of a regression
-- that names the tensor. Where no value is finite, the mean, the norm and a change are NaN.
create view internal.shown_tensors as
with described as (
    select
        *,
        min_value is null and (nan_count > 0 or inf_count > 0) as has_no_figures,
        case
            when has_no_figures and nan_count >= greatest(list_product(shape), 1) and inf_count = 0 then 'all NaN'
            else nullif(concat_ws(', ', nullif(nan_count, 0) || ' NaN', nullif(inf_count, 0) || ' Inf'), '')
        end as holds
    from tensor_history
)
select
    described.* exclude (has_no_figures) replace (
        if(has_no_figures, 'NaN'::double, mean_value) as mean_value,
        if(has_no_figures, 'NaN'::double, l2_norm) as l2_norm,
        if(has_no_figures and is_changed, 'NaN'::double, estimated_change) as estimated_change
    ),
    urgency
from described
left join (
    select run_id, job, case_name, tensor_key, max(urgency) as urgency from internal.worse_things group by all
) using (run_id, job, case_name, tensor_key);
