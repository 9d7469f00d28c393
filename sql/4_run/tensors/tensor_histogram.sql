-- One row per bin in a histogram of a tensor's finite values. Empty bins have rows too. If all values are equal, there
-- is one bin.
--
-- bin: The bin's number, from 0.
-- low: Its lower edge.
-- high: Its upper edge. Only the last bin includes that edge.
-- element_count: How many values are in the bin. For complex elements, the real part counts.
create macro tensor_histogram(tensor_id, bins := 40) as table
with extent as (
    select
        min_value,
        if(max_value > min_value, greatest(bins, 1), 1)::bigint as bin_count,
        max_value / bin_count - min_value / bin_count as width
    from (select stored.tensor_id as wanted, stored.* exclude (tensor_id) from internal.stored_tensors as stored)
    where wanted = tensor_id and has_values and min_value is not null
),

counts as (
    select
        if(width > 0, least(floor((value / 2 - min_value / 2) / width * 2), bin_count - 1), 0)::bigint as bin,
        count(*) as element_count
    from tensor_elements(tensor_id)
    cross join extent
    where isfinite(value)
    group by all
)

select
    bin,
    min_value + bin * width as low,
    min_value + (bin + 1) * width as high,
    coalesce(element_count, 0) as element_count
from (select *, unnest(range(bin_count)) as bin from extent)
left join counts using (bin)
order by bin;
