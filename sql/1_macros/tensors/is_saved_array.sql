-- Whether tensors of this origin are arrays that a script saved, and so may be goldens.
create macro internal.is_saved_array(origin) as
origin in ('npy', 'pt', 'safetensors');
