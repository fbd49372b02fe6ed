-- ARGV holds each call's payload, and last a string with a byte for each call: its number of keys.
local key_counts = ARGV[#ARGV]
local replies, first_key = {}, 1
for call = 1, #key_counts do
  local key_count = key_counts:byte(call)
  local ok, reply = pcall(handle, first_key, key_count, ARGV[call])
  if not ok and type(reply) ~= 'table' then
    reply = { err = tostring(reply) }
  end
  replies[call], first_key = reply, first_key + key_count
end
return replies
