-- A standard deviation that outliers hardly move, from the sizes of deviations and their median: the root mean square,
-- with each deviation cut off at three times the usual spread. It wastes fewer samples than the median alone.
create macro internal.spread(deviations, typical) as
sqrt(list_avg(list_transform(deviations, lambda deviation: least(deviation, 3 * 1.4826 * typical) ** 2)));
