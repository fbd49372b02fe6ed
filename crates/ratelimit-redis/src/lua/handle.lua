-- The entry point: unpacks a call, and charges or refunds each of its keys. wire.rs is the other side.
--
-- A payload is a header, followed by one request per key. The header is the action and the time,
-- which is negative if the server's clock is to be used.
local TAKE = 0
local HEADER, HEADER_SIZE = '<Bd', 9
local REQUEST = '<Bdddddd' -- kind, count, period, cost (whole, part), bucket's size (whole, part)
local REPLY = '<Bddddd' -- fits, now, the time of the decision, three numbers about the state
local DAY = 86400e6

-- Both tables are indexed by the algorithm's number.
local DECIDE = { decide_window, decide_window, decide_log, decide_bucket, decide_bucket }
local REFUND = { refund_window, refund_window, refund_log, refund_bucket, refund_bucket }

local clock = call('TIME')
local server_now = clock[1] * 1e6 + clock[2]

-- Stores a key's new state, and its new expiry time if there is one.
local function write(key, kind, state, expiry, now)
  -- Overwriting in place keeps the TTL, and takes a third of the time of a `SET` with an expiry.
  if not expiry then return call('SETRANGE', key, '0', state) end
  -- The caller has supplied the time, as tests do, but Redis expires keys by its own clock. Convert
  -- the expiry to that clock, and add a day because the caller's clock may be standing still.
  if now ~= server_now then expiry = expiry - now + server_now + DAY end
  expiry = string.format('%d', ceil(expiry / 1000))
  if kind == SLIDING_LOG then return write_log(key, state, expiry) end
  call('SET', key, state, 'PXAT', expiry)
end

-- Charges all the keys from `index` to `last`, or none. Each level of the recursion decides on one key
-- before it recurses, and writes after it returns, when it is known whether all of them fit.
-- Returns the replies for these keys, and whether all fit.
local function take(index, last, payload, offset, now, all_fit)
  local kind, count, period, cost, cost_part, size, size_part, next_offset = unpack(REQUEST, payload, offset)
  local key = KEYS[index]
  local decide = DECIDE[kind]
  local is_peek = cost + cost_part == 0
  local fits, changed, state, expiry, at, a, b, c = decide(key, kind, now, count, period, cost, cost_part, size, size_part)
  fits = fits or is_peek
  local reply = pack(REPLY, fits and 1 or 0, now, at, a, b, c)
  all_fit = all_fit and fits
  if index < last then
    local rest
    rest, all_fit = take(index + 1, last, payload, next_offset, now, all_fit)
    reply = reply .. rest
  end
  if all_fit and not is_peek then
    write(key, kind, state, expiry, now)
  elseif changed then
    -- Nothing is charged, but the quota has changed. Store the converted state anyway, or the key
    -- would keep the TTL of the old quota.
    local _, _, carried, its_expiry = decide(key, kind, now, count, period, 0, 0, size, size_part)
    write(key, kind, carried, its_expiry, now)
  end
  return reply, all_fit
end

-- In a refund's payload, each request is followed by the reply to its charge, which identifies it.
local function refund(first, last, payload, offset, now)
  for index = first, last do
    local kind, count, period, cost, cost_part, _, _, reply = unpack(REQUEST, payload, offset)
    local _, _, granted, a, b, _, next_offset = unpack(REPLY, payload, reply)
    REFUND[kind](KEYS[index], kind, now, count, period, cost, cost_part, granted, a, b)
    offset = next_offset
  end
  return ''
end

local function handle(first_key, key_count, payload)
  local action, now = unpack(HEADER, payload)
  if now < 0 then now = server_now end
  return (action == TAKE and take or refund)(first_key, first_key + key_count - 1, payload, HEADER_SIZE + 1, now, true)
end
