-- `tensor_elements`, with the `bin` of `tensor_histogram` that each finite one is in.
create macro internal.binned_elements(tensor_id, bins := 40) as table
select
    idx,
    value,
    case
        when not isfinite(value) then null
        when width > 0 then least(floor((value / 2 - min_value / 2) / width * 2), bin_count - 1)::bigint
        else 0
    end as bin
from tensor_elements(tensor_id)
left join internal.tensor_bins(tensor_id, bins) on true;
