-- What to try for an error bit, by its name, when no finding says more.
create macro internal.bit_advice(name) as
case
    when regexp_matches(name, 'ifu_bus')
        then 'Check that the binary is still loaded when the kernel runs, and that nothing overruns its stack.'
    when regexp_matches(name, 'biu_(rdwr_)?resp|ccu_bus_err|gm_addr')
        then 'Check the global address of the access at that offset: the offset and length of the last tile, the'
            || ' values of any index tensor, and the workspace size.'
    when regexp_matches(name, 'illegal_instr|misal|ccu_addr_err')
        then 'Check that the addresses used at that offset are in range and aligned (32 bytes in UB), and that the'
            || ' binary was built for this chip.'
    when regexp_matches(name, 'cflt')
        then 'Two operations use one buffer at once: look for a missing set/wait flag or barrier before that offset.'
    when regexp_matches(name, 'inf_nan|nan_inf|invld_input|div0|div_by_zero|neg_(ln|sqrt)')
        then 'Check the operands at that offset, and the inputs and tiling values that they come from.'
    when regexp_matches(name, 'mask')
        then 'Check the mask or element count at that offset; a tail of length 0 gives an empty mask.'
    when regexp_matches(name, '(read|write|rd|wr|addr|ub|3d|2d)_(overflow|ovflw|ovflow)|wrap_around|oob')
        then 'Compare the length, stride and repeat count at that offset with the size of the on-chip buffer,'
            || ' for this tiling.'
    else 'Check the parameters of the instruction at that offset against its limits, for this tiling.'
end;
