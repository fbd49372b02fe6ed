-- The four steps of an idempotency store: claim, renew, complete and release. store.rs calls them.
--
-- A record is a version byte, a state (`C` for claimed, `R` for recorded) and a fingerprint of 16
-- bytes. A claim then has its fencing token of 16 bytes, and a recorded result has its value.
--
-- A payload is an action, a fingerprint, a token, a TTL in milliseconds, and for COMPLETE a value.
local RUNNING, RECORDED = '\1C', '\1R'
local CLAIM, RENEW, COMPLETE = 'c', 'n', 'd'
-- The offset of a claim's last byte. Reading only this far avoids copying a large recorded value.
local CLAIM_END = 33

-- Returns the key's record if it has one. Otherwise claims the key, and returns `W` (won) and the token.
local function claim(key, fingerprint, token, lease)
  local record = redis.call('GET', key)
  if record then return record end
  -- The token is the server's time followed by the caller's 8 random bytes. With the time first, a
  -- later owner has a greater token.
  local clock = redis.call('TIME')
  token = struct.pack('>I8', clock[1] * 1e6 + clock[2]) .. token:sub(9)
  redis.call('SET', key, RUNNING .. fingerprint .. token, 'PX', lease)
  return 'W' .. token
end

local function handle(first_key, _, payload)
  local key = KEYS[first_key]
  local action, fingerprint, token, millis, value_start = struct.unpack('c1c16c16s', payload)
  if action == CLAIM then return claim(key, fingerprint, token, millis) end
  -- The other actions need the owner's token. They return `H` if it held the key, and `L` if it had lost it.
  if redis.call('GETRANGE', key, 0, CLAIM_END) ~= RUNNING .. fingerprint .. token then return 'L' end
  if action == RENEW then
    redis.call('PEXPIRE', key, millis)
  elseif action == COMPLETE then
    redis.call('SET', key, RECORDED .. fingerprint .. payload:sub(value_start), 'PX', millis)
  else
    redis.call('DEL', key)
  end
  return 'H'
end
