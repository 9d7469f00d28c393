-- A kernel's name without what changes from build to build. In turn: the graph's numbering in front; the suffixes of
-- the binary; then the first of a hash, a variant (formats, type, mode), a node number and a tiling key, with all
-- that follows it.
create macro internal.base_kernel(kernel_name) as
kernel_name
    .regexp_replace('^(-?\d+_)+(.)', '\2')
    .regexp_replace('(_tvmbin|__kernel\d+|_mix_ai[cv])+$', '')
    .regexp_replace(
        '(.)(_[0-9a-f]{16,}(_.*)?|(_(ND|NZ)_.*)?_high_(performance|precision)(_.*)?|-op\d+(_\d+)?|_\d+)$', '\1'
    );
