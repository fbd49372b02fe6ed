-- Runs a batch of calls in one script run. `Script::new` appends this to Lua that defines `handle`.
--
-- KEYS holds the keys of all the calls, in order. ARGV holds each call's payload, and then one more
-- string, in which byte i is the number of keys that belong to call i.
local key_counts = ARGV[#ARGV]
local replies = {}
local first_key = 1
for call = 1, #key_counts do
  local key_count = key_counts:byte(call)
  -- `pcall` catches an error, so that it fails only the call that raised it.
  local ok, reply = pcall(handle, first_key, key_count, ARGV[call])
  if not ok and type(reply) ~= 'table' then
    reply = { err = tostring(reply) }
  end
  replies[call] = reply
  first_key = first_key + key_count
end
return replies
