-- A kernel's name as its files are called.
create macro internal.kernel_stem(kernel_name) as regexp_replace(kernel_name, '(__kernel\d+|_mix_ai[cv])+$', '');
