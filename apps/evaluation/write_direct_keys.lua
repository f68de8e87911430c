-- Writes or deletes the direct key of every combination of a customer and a merchant in each block.
-- Each argument is a block, as JSON: [[customer key prefix, ...], [[merchant id, body, expiry in ms], ...]].
-- A body of false deletes the key. An expiry of false makes the key persistent.
-- Sending each body once and looping here is several times as fast as sending every key.
local call = redis.call
for _, block in ipairs(ARGV) do
  local key_prefixes, merchant_values = unpack(cjson.decode(block))
  for _, merchant_value in ipairs(merchant_values) do
    local merchant_id, body, expires_at_ms = unpack(merchant_value)
    for index = 1, #key_prefixes do
      if not body then
        call('DEL', key_prefixes[index] .. merchant_id)
      elseif expires_at_ms then
        call('SET', key_prefixes[index] .. merchant_id, body, 'PXAT', expires_at_ms)
      else
        call('SET', key_prefixes[index] .. merchant_id, body)
      end
    end
  end
end
