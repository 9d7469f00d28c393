-- What a collective does with one of its buffers on one rank: `sends`, `receives`, `both`, or `none` if that rank's
-- copy plays no part. Null for a call or a buffer that is not known here.
create macro internal.buffer_use(op_type, passed_as, is_peer) as
case
    when op_type = 'batch_isend_irecv' then case passed_as when 'isend' then 'sends' when 'irecv' then 'receives' end
    when op_type in ('send', 'isend') then 'sends'
    when op_type in ('recv', 'irecv') then 'receives'
    when op_type = 'all_reduce' then 'both'
    when op_type = 'reduce' then if(is_peer is false, 'sends', 'both')
    when op_type = 'broadcast' then if(is_peer, 'sends', 'receives')
    when op_type = 'gather' then if(passed_as in ('0', 'tensor'), 'sends', 'receives')
    when op_type = 'scatter' then if(passed_as in ('0', 'tensor'), 'receives', if(is_peer is false, 'none', 'sends'))
    when regexp_matches(op_type, '^_?(all_gather|reduce_scatter|all_to_all)')
        then if(regexp_matches(passed_as, '^(0|output.*|tensor_list)$'), 'receives', 'sends')
end;
