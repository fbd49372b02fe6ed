-- The token bucket and the leaky bucket: the moment at which the bucket will be full again.
-- A moment is whole microseconds and a part in 1/count of one. The caller does the divisions.
local BUCKET = '<dddddd' -- last charge, full at (whole, part), count, period, expiry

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
    local at, old_count, old_period
    at, whole, part, old_count, old_period, expiry = unpack(BUCKET, stored)
    changed = old_count ~= count or old_period ~= period
    if changed then
      local missing = (whole - at + part / old_count) * old_count / old_period
      whole, part = at + ceil(missing * period / count), 0
    end
    if is_after(whole, part, at + size, size_part) then whole, part = at + size, size_part end
    if at > now then now = at end
    if whole < now then whole, part = now, 0 end
  end
  local full, full_part = add(whole, part, cost, cost_part, count)
  local fits = not is_after(full, full_part, now + size, size_part)
  -- Twice as long as it must be, or a second longer, so that a busy key's seldom has to move.
  local new_expiry = full >= expiry and full + math.max(full - now, 1e6)
  local state = pack(BUCKET, now, full, full_part, count, period, new_expiry or expiry)
  return fits, changed, state, new_expiry, now, whole, part, 0
end

-- Without the grant, the bucket might have stood full until the latest charge. That much is kept.
local function refund_bucket(key, kind, _, count, period, cost, cost_part, granted, was, was_part)
  local stored = call('GET', key)
  if not stored then return end
  local at, whole, part, old_count, old_period, expiry = unpack(BUCKET, stored)
  if old_count ~= count or old_period ~= period or at < granted then return end
  if kind == LEAKY_BUCKET then
    -- Those behind it in the queue have been told their turns.
    if is_after(whole, part, add(was, was_part, cost, cost_part, count)) then return end
  end
  local back = cost - (at - granted)
  if back < 0 then return end
  whole, part = add(whole, part, -back, -cost_part, count)
  call('SETRANGE', key, '0', pack(BUCKET, at, whole, part, count, period, expiry))
end
