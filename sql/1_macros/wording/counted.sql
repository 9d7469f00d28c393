-- A count and its noun: '1 run', '2 runs'.
create macro internal.counted(number, noun) as number || ' ' || noun || if(number = 1, '', 's');
