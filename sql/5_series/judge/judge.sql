-- The constants of the judge of metrics, times and sizes, as one row.
-- docs/4-tune-the-gate/thresholds.md explains the method.
-- A spread is a standard deviation. A margin is how much worse than its level a value may be.
create view internal.judge as
select
    2 * history_runs as remembered_nights,

    -- The spread
    3.5 as clip_spreads,  -- A night counts as at most this far off. One twice as far is an outlier, and does not count.
    0.7 as early_ratio,  -- A few nights can agree by chance, so this share / nights^2 is no outlier, and no change.
    3 as early_time_factor,  -- For a time, which suffers from all else on its machine, it is so many times that.
    1.25 as trend_allowance,  -- The spread is at most this many times the one from night to night.
    30 as most_borrowed_nights,  -- The spread of like things counts as at most so many nights of a thing's own;
    2 as borrowing_doubt,  -- as fewer, the more their spreads may differ, by so many standard errors;
    2.5 as unlike_errors,  -- and as none if its own is 1 + this / sqrt(nights) times theirs, or that squared below.

    -- The margin
    noise_factor,
    700 as plain_count,  -- With so many things judged, the margin is `noise_factor` spreads. More things widen it,
    250 as least_count,  -- and fewer narrow it, down to so many.
    11 as most_spreads,  -- With that few things, a short history widens it to at most this.
    0.17 as unknown_noise_ratio,  -- The least margin against a baseline with too few runs to know its noise.

    -- Changes that last
    [2, 3, 5, 8, 12, 18] as stretch_nights,  -- The mean of the last so many nights is judged too,
    0.5 as stretch_margins,  -- if tonight is itself worse by this share of that mean's margin.
    3 as sudden_nights,  -- A change that shows within so many nights is sudden.
    5 as gain_nights,  -- The median of the last so many nights becomes the level,
    2 / 3 as gain_margins,  -- if it is better than the usual by this share of the margin.

    -- One incident, or two
    0.25 as calm_share,  -- A night is calm if it keeps less than this share of the last night's rise,
    0.125 as calm_margins,  -- or rises by less than this share of the margin.
    0.5 as plateau_margins,  -- Two nights this close are a plateau,
    1.2 as jump_margins,  -- and this much above it is a new rise, even during an old one.
    history_runs as quiet_nights,  -- After so many nights with no sign of it, any rise is news again.

    -- One-night outliers
    outlier_runs,
    4 as alike_margins  -- From this size on, all are alike.
from settings;
