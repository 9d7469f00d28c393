-- Whether a run is dated later than any wrong zone explains. It reads the clock, so no stored view may use it.
create macro internal.is_in_future(started_at) as coalesce(started_at > now() + interval 24 hours, false);
