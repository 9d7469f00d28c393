-- How a histogram cuts up a tensor's finite values. No row if none are stored.
create macro internal.tensor_bins(tensor_id, bins) as table
select
    min_value,
    if(max_value > min_value, greatest(bins, 1), 1)::bigint as bin_count,
    max_value / bin_count - min_value / bin_count as width
from (select stored.tensor_id as wanted, stored.* exclude (tensor_id) from internal.stored_tensors as stored)
where wanted = tensor_id and has_values and min_value is not null;
