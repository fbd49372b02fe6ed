-- The sliding window log, as a Redis list with the oldest entry first.
--
-- An entry is: its time, its cost, the running total of all costs up to and including it, and the
-- period. The cost of any range of entries is then the difference of two totals.
local ENTRY = '<dddd'
-- Totals wrap at this, so that they stay exact. Only their differences matter.
local WRAP = 2 ^ 52

local function read_entry(key, index)
  local stored = call('LINDEX', key, index)
  if stored then return unpack(ENTRY, stored) end
end

-- Finds the first entry from index `low` on for which `wanted(time, total)` is true. Returns its index,
-- time, cost and total, or only an index past the end if there is none. It is nearly always one of
-- the first two, so this is an exponential search: growing steps, and then a binary search.
local function search(key, low, wanted)
  local high, step, at, cost, total = nil, 0, nil, nil, nil
  while low ~= high do
    local index = high and math.floor((low + high) / 2) or low + step
    local entry_at, entry_cost, entry_total = read_entry(key, index)
    if not entry_at or wanted(entry_at, entry_total) then
      high, at, cost, total = index, entry_at, entry_cost, entry_total
    else
      low, step = index + 1, index == 0 and 0 or step * 2 + 1
    end
  end
  return low, at, cost, total
end

-- The three numbers are: the cost in the window, the time of the newest entry, and for a refused
-- request the time of the newest entry that must leave the window before the request fits.
local function decide_log(key, _, now, count, period, cost)
  local newest, _, total, old_period = read_entry(key, -1)
  local expired, used, blocking_at = 0, 0, 0
  if newest then
    if newest > now then now = newest end
    local oldest, entry_cost, entry_total
    expired, oldest, entry_cost, entry_total = search(key, 0, function(at) return at + period > now end)
    if oldest then used = (total - entry_total + entry_cost) % WRAP end
    if used + cost > count and cost <= count then
      _, blocking_at = search(key, expired, function(_, upto) return (total - upto) % WRAP + cost <= count end)
    end
  else
    newest, total, old_period = 0, 0, period
  end
  local entry = cost > 0 and pack(ENTRY, now, cost, (total + cost) % WRAP, period)
  local new_expiry = (entry and now or newest) + period
  return used + cost <= count, old_period ~= period, { entry, expired }, new_expiry, now, used, newest, blocking_at
end

-- `change` is the entry to append, if any, and the number of expired entries to remove.
local function write_log(key, change, expiry)
  if change[1] then
    -- Push before trimming, so that the list is never empty. Redis deletes an empty list, and a key
    -- cannot be created again on this node while its slot is migrating away.
    call('RPUSH', key, change[1])
    if change[2] > 0 then call('LTRIM', key, change[2], -1) end
  end
  call('PEXPIREAT', key, expiry)
end

-- Removes the charge's entry, and subtracts its cost from the totals of the entries after it.
local function refund_log(key, _, _, _, _, cost, _, granted)
  local index = -1
  while true do
    local at, entry_cost = read_entry(key, index)
    if not at or at < granted then return end
    if at == granted and entry_cost == cost then break end
    index = index - 1
  end
  -- Redis cannot remove by index, so the entry is blanked here and removed by value below.
  call('LSET', key, index, '')
  for later = index + 1, -1 do
    local at, entry_cost, total, period = read_entry(key, later)
    call('LSET', key, later, pack(ENTRY, at, entry_cost, (total - cost) % WRAP, period))
  end
  call('LREM', key, -1, '')
end
