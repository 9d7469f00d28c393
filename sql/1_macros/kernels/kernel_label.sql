-- A kernel with the inputs that tell it from its namesakes: 'MatMul [8,64;64,32 BF16;BF16 ND;ND]'.
create macro internal.kernel_label(name, shapes, dtypes, formats) as
name || coalesce(' [' || nullif(concat_ws(' ', shapes, dtypes, formats), '') || ']', '');
