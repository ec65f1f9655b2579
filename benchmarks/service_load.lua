-- For wrk. The arguments are the route, a file of ids that need no escaping, and a seed.
local ids, route, ending = {}, nil, nil
local EVENT = '[{"action":"add","kind":"follow","source":"%s","target":"%s"}]'

local function anyone() return ids[math.random(#ids)] end

function init(arguments)
  route = arguments[1]
  for id in io.lines(arguments[2]) do ids[#ids + 1] = id end
  math.randomseed(tonumber(arguments[3]))
  ending = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " .. os.getenv("FOFGRAPH_TOKEN") .. "\r\n"
end

function request()
  if route == "suggestions" then return "GET /v1/suggestions?user=" .. anyone() .. ending .. "\r\n" end
  local body = EVENT:format(anyone(), anyone())
  return "POST /v1/events" .. ending .. "Content-Length: " .. #body .. "\r\n\r\n" .. body
end

function done(summary, latency)
  local failures = 0
  for _, count in pairs(summary.errors) do failures = failures + count end
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failures)
end
