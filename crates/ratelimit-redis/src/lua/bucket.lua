-- The token bucket and the leaky bucket, both as GCRA (the generic cell rate algorithm). In place of a
-- number of tokens, the state is the time at which the bucket will be full again, which GCRA calls
-- the theoretical arrival time. A charge moves that time later.
--
-- To stay exact, a time is a pair: `whole` microseconds, and a `part` in units of 1/count of a
-- microsecond. The Rust side does the divisions: `cost` and `size` arrive as such pairs, and are the
-- time that it takes to refill the request's tokens and the whole bucket.
--
-- The stored state is: the time of the last charge, the time when full (whole, part), the quota's
-- count and period, and the key's expiry time.
local BUCKET = '<dddddd'

-- Adds two (whole, part) pairs, with a carry or a borrow between the part and the whole.
local function add(whole, part, more_whole, more_part, count)
  whole, part = whole + more_whole, part + more_part
  if part >= count then return whole + 1, part - count end
  if part < 0 then return whole - 1, part + count end
  return whole, part
end

local function is_after(whole, part, other_whole, other_part)
  return whole > other_whole or (whole == other_whole and part > other_part)
end

local function decide_bucket(key, _, now, count, period, cost, cost_part, size, size_part)
  local whole, part, expiry, changed = now, 0, 0, false
  local stored = call('GET', key)
  if stored then
    local last_charge, old_count, old_period
    last_charge, whole, part, old_count, old_period, expiry = unpack(BUCKET, stored)
    changed = old_count ~= count or old_period ~= period
    if changed then
      -- The quota has changed. The missing tokens carry over, and now refill at the new rate.
      local missing = (whole - last_charge + part / old_count) * old_count / old_period
      whole, part = last_charge + ceil(missing * period / count), 0
    end
    -- A bucket is never emptier than empty, even if its size has been reduced.
    if is_after(whole, part, last_charge + size, size_part) then whole, part = last_charge + size, size_part end
    if last_charge > now then now = last_charge end
    if whole < now then whole, part = now, 0 end
  end
  local full, full_part = add(whole, part, cost, cost_part, count)
  local fits = not is_after(full, full_part, now + size, size_part)
  -- The key must live until the bucket is full. Its TTL is set to twice that, or to a second more if
  -- that is longer, so that most charges on a busy key need not update the TTL.
  local new_expiry = full >= expiry and full + math.max(full - now, 1e6)
  local state = pack(BUCKET, now, full, full_part, count, period, new_expiry or expiry)
  return fits, changed, state, new_expiry, now, whole, part, 0
end

-- Gives back a charge's tokens, less those that refilled between that charge and the latest one.
-- Without the charge the bucket might have been full during that time, and earned nothing.
-- `was` and `was_part` are the time when full from before the charge.
local function refund_bucket(key, kind, _, count, period, cost, cost_part, granted, was, was_part)
  local stored = call('GET', key)
  if not stored then return end
  local last_charge, whole, part, old_count, old_period, expiry = unpack(BUCKET, stored)
  if old_count ~= count or old_period ~= period or last_charge < granted then return end
  if kind == LEAKY_BUCKET then
    -- Only the last request in the queue is refunded. Later ones have already been told how long to
    -- wait, so an earlier slot cannot be freed.
    if is_after(whole, part, add(was, was_part, cost, cost_part, count)) then return end
  end
  local back = cost - (last_charge - granted)
  if back < 0 then return end
  whole, part = add(whole, part, -back, -cost_part, count)
  call('SETRANGE', key, '0', pack(BUCKET, last_charge, whole, part, count, period, expiry))
end
