-- One row per `alloc` or `free` of device memory. Mapping memory behind a reserved address counts; reserving does not.
create view internal.block_events as
select * replace (if(event in ('alloc', 'map'), 'alloc', 'free') as event), event = 'map' as is_mapped
from memory_events
where event in ('alloc', 'free', 'map', 'unmap') and address <> 0;
