-- One row per suspect card and kernel that faulted on it alone. It changes far less often than `card_health`.
--
-- @stored whole
create view internal.suspect_kernels as
select
    host,
    chip_id,
    die_id,
    concat('chip ', chip_id, ' die ' || die_id, ' of ' || host) as card,
    unnest(lone_kernels) as base_kernel
from card_health
where is_suspect;
