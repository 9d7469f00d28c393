-- A rank's wait in words.
create macro internal.wait_text(wait, peer) as
concat(
    case
        when wait.event = 'cqe' then 'it ran out of RoCE retries'
        when wait.event = 'peer_gone' then 'it lost the connection to another rank'
        when wait.stage = 'group' then 'it timed out while a group was being created'
        when wait.stage = 'link' then 'it could not set up a link'
        else 'it timed out in ' || coalesce(wait.collective, 'a collective operator')
    end,
    ', waiting for ' || peer
);
