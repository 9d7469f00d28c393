-- What the type field of the MTE and IFU error registers means, by the error bit that is set.
create view internal.transfer_errors as
with bus as (
    from (
        values
            (0, 'poisoned read'), (1, 'read past L2'), (2, 'read bus fault'), (3, 'read of an unmapped address'),
            (5, 'write past L2'), (6, 'write bus fault'), (7, 'write to an unmapped address')
    ) as bus (error_type, meaning)
)
select unnest([20, 23]) as bit, error_type, meaning from bus
union all
values
    (21, 0, 'external wrap'), (21, 1, 'L1 wrap'), (21, 2, 'NaN or Inf setting'),
    (25, 0, 'write wrap'), (25, 1, 'no blocks'), (25, 2, 'count mismatch'), (25, 3, 'bad header'),
    (25, 4, 'decoding failed'),
    (34, 0, 'read wrap'), (34, 1, 'no blocks'),
    (46, 0, 'write wrap'), (46, 1, 'no blocks'), (46, 2, 'too few indices'), (46, 3, 'bad index'),
    (46, 4, 'decoding failed');
