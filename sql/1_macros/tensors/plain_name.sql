-- An operator's name as file names spell it, so that it is equal whichever of the two a row took it from.
create macro internal.plain_name(op_name) as
translate(op_name, './\ ', '____');
