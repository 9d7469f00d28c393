-- One row per bin in a histogram of a tensor's finite values. Empty bins have rows too. If all values are equal, there
-- is one bin.
--
-- bin: The bin's number, from 0.
-- low: Its lower edge.
-- high: Its upper edge. Only the last bin includes that edge.
-- element_count: How many values are in the bin. For complex elements, the real part counts.
create macro tensor_histogram(tensor_id, bins := 40) as table
with counts as (
    select bin, count(*) as element_count from internal.binned_elements(tensor_id, bins := bins) group by all
)
select
    bin,
    min_value + bin * width as low,
    min_value + (bin + 1) * width as high,
    coalesce(element_count, 0) as element_count
from (select *, unnest(range(bin_count)) as bin from internal.tensor_bins(tensor_id, bins))
left join counts using (bin)
order by bin;
