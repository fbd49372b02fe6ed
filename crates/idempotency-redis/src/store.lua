-- A record is a version, a state, a fingerprint of 16 bytes, and then a token or a value.
-- A payload is an action, a fingerprint, a token, a time in milliseconds, and for COMPLETE a value.
local RUNNING, RECORDED = '\1C', '\1R'
local CLAIM, RENEW, COMPLETE = 'c', 'n', 'd'
local HEAD_END = 33

local function claim(key, fingerprint, token, lease)
  local record = redis.call('GET', key)
  if record then return record end
  -- The time comes first, so that a later owner's token is the greater.
  local clock = redis.call('TIME')
  token = struct.pack('>I8', clock[1] * 1e6 + clock[2]) .. token:sub(9)
  redis.call('SET', key, RUNNING .. fingerprint .. token, 'PX', lease)
  return 'W' .. token
end

local function handle(first_key, _, payload)
  local key = KEYS[first_key]
  local action, fingerprint, token, millis, value_start = struct.unpack('c1c16c16s', payload)
  if action == CLAIM then return claim(key, fingerprint, token, millis) end
  if redis.call('GETRANGE', key, 0, HEAD_END) ~= RUNNING .. fingerprint .. token then return 'L' end
  if action == RENEW then
    redis.call('PEXPIRE', key, millis)
  elseif action == COMPLETE then
    redis.call('SET', key, RECORDED .. fingerprint .. payload:sub(value_start), 'PX', millis)
  else
    redis.call('DEL', key)
  end
  return 'H'
end
