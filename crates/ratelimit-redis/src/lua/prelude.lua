-- Lua's numbers are doubles. All of ours are whole and under 2^53, and travel as bytes, not as text.
local call, pack, unpack, ceil, fmod = redis.call, struct.pack, struct.unpack, math.ceil, math.fmod
local FIXED_WINDOW, SLIDING_COUNTER, SLIDING_LOG, TOKEN_BUCKET, LEAKY_BUCKET = 1, 2, 3, 4, 5

-- Each `decide_` function writes nothing. It returns whether the request fits; whether the state was
-- kept under another quota; the state with the request charged; its expiry, unless the old one will
-- do; the time that it went by; and three figures of the state as it was, from which the caller works
-- out the decision.
