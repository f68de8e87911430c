-- Write and delete entries if the sync token has the expected value. Return 1 if it has, and 0 otherwise.
local sync_token_key = KEYS[1]
local lease_key = KEYS[2]
local fence_key = KEYS[3]
local expected_token = ARGV[1]
local next_token = ARGV[2]
local lease_deadline_ms = ARGV[3] -- 0 revokes the lease.
local changes_json = ARGV[4] -- [[key, value, key, value, ...], [key to delete, ...]]
local expected_fence = ARGV[5] -- The fence before the batch was read, or an empty string if there was none.

if redis.call('GET', sync_token_key) ~= expected_token then
  redis.call('DEL', lease_key)
  return 0
end
-- At maxmemory, Redis rejects only the first write of a script. This one is first, so the rest cannot exceed the limit.
local set_result = redis.pcall('SET', sync_token_key, next_token)
if set_result.err then
  redis.call('DEL', lease_key)
  return set_result
end
local writes, deletions = unpack(cjson.decode(changes_json))
for first = 1, #writes, 2000 do
  redis.call('MSET', unpack(writes, first, math.min(first + 1999, #writes)))
end
for first = 1, #deletions, 2000 do
  redis.call('DEL', unpack(deletions, first, math.min(first + 1999, #deletions)))
end
-- A different fence means that a writer has acknowledged a change that this batch may have missed.
if lease_deadline_ms == '0' or (redis.call('GET', fence_key) or '') ~= expected_fence then
  redis.call('DEL', lease_key)
else
  redis.call('SET', lease_key, next_token, 'PXAT', lease_deadline_ms)
end
return 1
