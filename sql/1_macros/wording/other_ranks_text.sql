-- A sorted list of ranks in words: `rank 3`, `ranks 1 to 7`, `ranks 2, 5`.
create macro internal.other_ranks_text(ranks) as
case
    when len(ranks) = 1 then 'rank ' || ranks[1]
    when len(ranks) > 2 and ranks[-1] - ranks[1] = len(ranks) - 1 then format('ranks {} to {}', ranks[1], ranks[-1])
    else concat('ranks ', array_to_string(ranks[:8], ', '),
        ' and ' || nullif(greatest(len(ranks) - 8, 0), 0) || ' more')
end;
