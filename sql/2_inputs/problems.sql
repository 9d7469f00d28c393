-- One row per problem with reading a file. It also lists the files of the lake that are damaged at this moment.
create view problems as
from internal.stored_problems union all from internal.lake_damage;
