-- A wrk script that replays the requests in a file, in a loop. Each line of the file is "METHOD path body".
-- Arguments: the path of the file, and an API key.
local requests = {}
local request_count = 0

function init(arguments)
  local headers = { Authorization = "Bearer " .. arguments[2], ["Content-Type"] = "application/json" }
  for line in io.lines(arguments[1]) do
    local method, path, body = line:match("^(%S+) (%S+) ?(.*)$")
    requests[#requests + 1] = wrk.format(method, path, headers, body ~= "" and body or nil)
  end
end

function request()
  request_count = request_count + 1
  return requests[(request_count - 1) % #requests + 1]
end
