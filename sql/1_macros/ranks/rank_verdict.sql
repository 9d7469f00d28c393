-- The conclusion on a launch, from its root ranks, a trail that left the logs, and the ranks that are missing or
-- silent.
create macro internal.rank_verdict(roots, lost_trail, missing, silent, waiter_count, log_count) as
concat_ws(
    ' ',
    internal.sentence(case
        when len(roots) = 1 then concat(
            roots[1].name, ' on ' || roots[1].host, if(roots[1].is_likely, ' is', ' may be'), ' at fault'
        )
        when len(roots) > 1 then concat(
            if(
                list_count([it.rank for it in roots]) = len(roots),
                internal.rank_list([it.rank for it in roots]),
                internal.counted(len(roots), 'rank')
            ),
            if(len(list_distinct([it.host for it in roots])) = 1, ' on ' || roots[1].host, ''),
            ' are suspects'
        )
        else 'no rank can be named: ' || case
            when lost_trail is not null then lost_trail
            when log_count = 1 then 'only one rank''s output is here'
            when waiter_count = 0 then 'no rank waited for another'
            when len(silent) > 1
                then internal.rank_list(silent) || ' logged no wait, and some may only have been stopped first'
            else 'all ranks that have logs wait in the same way'
        end
    end),
    internal.sentence(if(len(roots) > 1, 'as for ' || roots[1].name || ', ', '') || roots[1].reason),
    internal.sentence('its first error: ' || roots[1].error),
    if(
        roots is null and not coalesce(len(missing) = 1 and contains(lost_trail, 'has no log'), false),
        internal.sentence('there is no log of ' || internal.rank_list(missing)),
        null
    )
);
