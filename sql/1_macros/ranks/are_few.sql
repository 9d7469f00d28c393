-- Whether so many ranks stand out among so many others. When many share a trait, it is not what went wrong.
create macro internal.are_few(some_ranks, other_ranks) as some_ranks = 1 and other_ranks > 0
    or 2 * some_ranks <= other_ranks;
