-- The problems that loading met, and the damage that the lake's own files have now.
create view problems as
from internal.stored_problems union all from internal.lake_damage;
