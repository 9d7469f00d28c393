-- How far the mean of some nights can be by chance from the median of earlier ones, if one night can be off by `noise`.
-- A median varies about 1.5 times as much as a mean.
create macro internal.margin(noise, nights, earlier_nights) as noise * sqrt(1 / nights + 1.5 / earlier_nights);
