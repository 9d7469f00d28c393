-- The tiling data inside a launch's argument words. Of the words that point into the arguments themselves, the lowest
-- target starts it and the next, a small input, ends it. Null for a static kernel, which has no such word.
create macro internal.tiling_in_args(words, para_base) as
[
    unhex(array_to_string(
        flatten([
            [printf('%02x', (word >> (8 * byte)::ubigint) & 255) for byte in range(8)]
            for word in words[targets[1] + 1:coalesce(targets[2], len(words))]
        ]),
        ''
    ))
    for targets in [list_sort(list_distinct([
        ((word::hugeint - para_base) // 8)::bigint for word in words
        if word > para_base and word::hugeint < para_base::hugeint + 8 * len(words)
    ]))]
    if len(targets) > 0
][1];
