-- Whether a metric is a time or a rate, which a slower kernel could explain. An accuracy is neither.
create macro internal.tells_speed(metric, unit) as
regexp_matches(lower(coalesce(unit, '')), '^([mnuμ]?s|sec(onds)?|cycles|min)(/|$)|/s(ec)?$|flops$')
or regexp_matches(lower(metric), 'throughput|latency|time|duration|elapsed|ttft|tpot|itl|bandwidth|speed|qps|tps');
