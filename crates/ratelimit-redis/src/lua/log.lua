-- The sliding log: a list, oldest first. Each entry notes the running total with it counted.
local ENTRY = '<dddd' -- time, cost, total, period
local WRAP = 2 ^ 52 -- only differences of totals matter, and they must stay exact

local function entry_at(key, index)
  local stored = call('LINDEX', key, index)
  if stored then return unpack(ENTRY, stored) end
end

-- The first entry from `low` on that `wanted` accepts. It is nearly always one of the first two.
local function search(key, low, wanted)
  local high, step, at, cost, total = nil, 0, nil, nil, nil
  while low ~= high do
    local index = high and math.floor((low + high) / 2) or low + step
    local its_at, its_cost, its_total = entry_at(key, index)
    if not its_at or wanted(its_at, its_total) then
      high, at, cost, total = index, its_at, its_cost, its_total
    else
      low, step = index + 1, index == 0 and 0 or step * 2 + 1
    end
  end
  return low, at, cost, total
end

local function decide_log(key, _, now, count, period, cost)
  local newest, _, total, old_period = entry_at(key, -1)
  local gone, used, must_go = 0, 0, 0
  if newest then
    if newest > now then now = newest end
    local oldest, its_cost, its_total
    gone, oldest, its_cost, its_total = search(key, 0, function(at) return at + period > now end)
    if oldest then used = (total - its_total + its_cost) % WRAP end
    if used + cost > count and cost <= count then
      _, must_go = search(key, gone, function(_, upto) return (total - upto) % WRAP + cost <= count end)
    end
  else
    newest, total, old_period = 0, 0, period
  end
  local entry = cost > 0 and pack(ENTRY, now, cost, (total + cost) % WRAP, period)
  local new_expiry = (entry and now or newest) + period
  return used + cost <= count, old_period ~= period, { entry, gone }, new_expiry, now, used, newest, must_go
end

local function write_log(key, change, expiry)
  if change[1] then
    -- Pushed first: a key that vanished for a moment could not come back while its slot migrates.
    call('RPUSH', key, change[1])
    if change[2] > 0 then call('LTRIM', key, change[2], -1) end
  end
  call('PEXPIREAT', key, expiry)
end

local function refund_log(key, _, _, _, _, cost, _, granted)
  local index = -1
  while true do
    local at, its_cost = entry_at(key, index)
    if not at or at < granted then return end
    if at == granted and its_cost == cost then break end
    index = index - 1
  end
  call('LSET', key, index, '')
  for later = index + 1, -1 do
    local at, its_cost, total, period = entry_at(key, later)
    call('LSET', key, later, pack(ENTRY, at, its_cost, (total - cost) % WRAP, period))
  end
  call('LREM', key, -1, '')
end
