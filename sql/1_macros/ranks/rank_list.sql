-- Sorted, distinct ranks in words: 'rank 3', 'ranks 0-2, 5 and 7-9'. After six runs the rest is left out.
create macro internal.rank_list(ranks) as
if(len(ranks) = 1, 'rank ', 'ranks ') || array_to_string(
    list_transform(
        ranks,
        lambda it, i: case
            when i = 1 then it::varchar
            when ranks[i - 1] <> it - 1 then ', ' || it
            when ranks[i + 1] is distinct from it + 1 then '-' || it
        end
    ),
    ''
).regexp_replace('^((?:[^,]*, ){6}).+, .*$', '\1more').regexp_replace(', ([^,]*)$', ' and \1');
