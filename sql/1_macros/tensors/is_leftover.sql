-- Whether a tensor of a PyTorch or MindSpore call is memory that nothing has filled, or that the call only overwrites.
create macro internal.is_leftover(op_type, role, position, argument) as
coalesce(
    case
        when role = 'output' then
            op_type in ('empty', 'empty_like', 'empty_strided', 'new_empty', 'new_empty_strided', 'empty_with_format')
            or op_type = 'npu_fusion_attention' and argument in ('output.4', 'output.5')
        -- The fused optimisers read what they are given as `out`.
        when regexp_matches(argument, '^input_kwargs\.out(\.|$)') then not contains(op_type, 'apply_')
        else position = 0 and op_type in (
            'copy_', 'fill_', 'zero_', '__setitem__', 'uniform_', 'normal_', 'random_', 'bernoulli_', 'exponential_',
            'empty_like', 'zeros_like', 'ones_like', 'full_like', 'rand_like', 'randn_like',
            'new_empty', 'new_zeros', 'new_ones', 'new_full'
        )
    end,
    false
);
