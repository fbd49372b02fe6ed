-- The fixed window and the sliding counter. A count notes when it began, so it carries over to a
-- window of another length whenever it is sure to lie inside.
local WINDOW = '<ddddd' -- last charge, first charge of `current`, current, previous, period

-- What rounding dropped from a * b (Dekker's product).
local function product_error(a, b)
  local function halves(x)
    local scaled = x * 134217729
    local high = scaled - (scaled - x)
    return high, x - high
  end
  local a1, a2 = halves(a)
  local b1, b2 = halves(b)
  return a1 * b1 - a * b + a1 * b2 + a2 * b1 + a2 * b2
end

-- Whether a * b <= c * d, exactly. Rounding can make unequal products equal, but never swaps them.
local function product_fits(a, b, c, d)
  if a * b ~= c * d then return a * b < c * d end
  return product_error(a, b) <= product_error(c, d)
end

local function decide_window(key, kind, now, count, period, cost)
  local at, since, current, previous, old_period = 0, 0, 0, 0, period
  local stored = call('GET', key)
  if stored then at, since, current, previous, old_period = unpack(WINDOW, stored) end
  if at > now then now = at end
  local start, changed = now - fmod(now, period), old_period ~= period
  if changed then previous = 0 end
  local is_new = since < start or not stored
  if is_new then
    local is_adjacent = kind == SLIDING_COUNTER and since >= start - period
    since, current, previous = now, 0, is_adjacent and current or 0
  end
  local room = count - current - cost
  local fits = room >= 0 and (previous == 0 or product_fits(previous, start + period - now, room, period))
  local new_expiry = (is_new or changed) and start + (kind == SLIDING_COUNTER and 2 or 1) * period
  local state = pack(WINDOW, now, since, current + cost, previous, period)
  return fits, changed, state, new_expiry, now, current, previous, 0
end

local function refund_window(key, _, now, _, period, cost, _, granted)
  local stored = call('GET', key)
  if not stored then return end
  local at, since, current, previous, old_period = unpack(WINDOW, stored)
  if old_period == period and granted >= since and granted >= now - fmod(now, period) then
    call('SETRANGE', key, '0', pack(WINDOW, at, since, math.max(current - cost, 0), previous, period))
  end
end
