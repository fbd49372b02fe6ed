-- The fixed window and the sliding window counter.
--
-- The stored state is: the time of the last charge, the time of the first charge in `current`, the
-- current window's count, the previous window's count, and the period. The first charge's time lets a
-- count carry over when the period is changed: it is kept if all its charges lie in the new window.
local WINDOW = '<ddddd'

-- The rounding error of the double a * b, computed exactly with Dekker's product. Each factor is
-- split into two halves of 26 bits (134217729 is 2^27 + 1), whose products a double holds exactly.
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

-- Whether a * b <= c * d, exactly, even if the products pass 2^53. Rounding can make two unequal
-- products equal but never reverses their order, so the errors are needed only to break a tie.
local function product_fits(a, b, c, d)
  if a * b ~= c * d then return a * b < c * d end
  return product_error(a, b) <= product_error(c, d)
end

local function decide_window(key, kind, now, count, period, cost)
  local last_charge, first_charge, current, previous, old_period = 0, 0, 0, 0, period
  local stored = call('GET', key)
  if stored then last_charge, first_charge, current, previous, old_period = unpack(WINDOW, stored) end
  if last_charge > now then now = last_charge end
  local start = now - fmod(now, period)
  local changed = old_period ~= period
  if changed then previous = 0 end
  local is_new = first_charge < start or not stored
  if is_new then
    local is_adjacent = kind == SLIDING_COUNTER and first_charge >= start - period
    first_charge, current, previous = now, 0, is_adjacent and current or 0
  end
  local room = count - current - cost
  -- The previous window is weighted by the part of it that the sliding window still covers. This is
  -- previous * (time left in this window) / period <= room, without the division.
  local fits = room >= 0 and (previous == 0 or product_fits(previous, start + period - now, room, period))
  local new_expiry = (is_new or changed) and start + (kind == SLIDING_COUNTER and 2 or 1) * period
  local state = pack(WINDOW, now, first_charge, current + cost, previous, period)
  return fits, changed, state, new_expiry, now, current, previous, 0
end

-- Refunds a charge only if it is still part of the current window's count.
local function refund_window(key, _, now, _, period, cost, _, granted)
  local stored = call('GET', key)
  if not stored then return end
  local last_charge, first_charge, current, previous, old_period = unpack(WINDOW, stored)
  if old_period == period and granted >= first_charge and granted >= now - fmod(now, period) then
    call('SETRANGE', key, '0', pack(WINDOW, last_charge, first_charge, math.max(current - cost, 0), previous, period))
  end
end
