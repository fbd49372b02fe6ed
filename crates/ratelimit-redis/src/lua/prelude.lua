-- The rate-limit script is this file followed by window.lua, log.lua, bucket.lua and handle.lua.
--
-- Redis runs scripts on its one thread, which is what limits the decisions per second. So the script
-- does as little as it can: for a window or a bucket, one read and at most one write per key.
--
-- Lua's numbers are doubles, which hold integers exactly up to 2^53. Every number that is stored or
-- sent is an integer below that, and is packed as bytes so that no conversion to text can round it.
-- Times are microseconds since the Unix epoch.
local call, pack, unpack, ceil, fmod = redis.call, struct.pack, struct.unpack, math.ceil, math.fmod

-- The algorithms, numbered as in `ScriptKind` in script.rs.
local FIXED_WINDOW, SLIDING_COUNTER, SLIDING_LOG, TOKEN_BUCKET, LEAKY_BUCKET = 1, 2, 3, 4, 5

-- Each algorithm has a `decide_` function, which reads one key and writes nothing. It takes
-- (key, kind, now, count, period, cost, cost_part, size, size_part), where the quota is `count` per
-- `period` and only the buckets use the last three. It returns, in order:
--
--   1. whether the request fits in the quota;
--   2. whether the state was stored under a different quota;
--   3. the state to store if the request is charged;
--   4. when that state should expire, or false if the key's present TTL will do;
--   5. the time of the decision: `now`, or the last charge's time if the clock has stepped back;
--   6. three numbers that describe the state before the charge. From them, snapshot.rs works out
--      the remaining quota and the retry time.
--
-- Each also has a `refund_` function, which undoes a charge if that cannot admit too much. It takes
-- (key, kind, now, count, period, cost, cost_part), then `granted`, which is result 5 of the charge,
-- and then the first two numbers of result 6.

