-- For wrk. The arguments are the route, a file of ids that need no escaping, a seed, the events in a request,
-- and the requests a second, or 0 for as many as can be.
local ffi = require("ffi")
ffi.cdef("struct moment { long seconds, micros; }; int gettimeofday(struct moment *, void *);")

local ids, moment, route, ending, batch = {}, ffi.new("struct moment"), nil, nil, nil
local EVENT = '{"action":"add","kind":"follow","source":"%s","target":"%s"}'

local function anyone() return ids[math.random(#ids)] end
local function event() return EVENT:format(anyone(), anyone()) end

local function milliseconds()
  ffi.C.gettimeofday(moment, nil)
  return tonumber(moment.seconds) * 1e3 + tonumber(moment.micros) / 1e3
end

function init(arguments)
  route, batch = arguments[1], tonumber(arguments[4])
  for id in io.lines(arguments[2]) do ids[#ids + 1] = id end
  collectgarbage("setpause", 1000) -- each collection walks all the ids
  math.randomseed(tonumber(arguments[3]))
  ending = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " .. os.getenv("FOFGRAPH_TOKEN") .. "\r\n"
  local a_second, due = tonumber(arguments[5]), nil
  if a_second > 0 then
    function delay()
      due = (due or milliseconds()) + 1e3 / a_second
      return math.max(due - milliseconds(), 0)
    end
  end
end

function request()
  if route == "suggestions" then return "GET /v1/suggestions?user=" .. anyone() .. ending .. "\r\n" end
  local events = {}
  for place = 1, batch do events[place] = event() end
  local body = "[" .. table.concat(events, ",") .. "]"
  return "POST /v1/events" .. ending .. "Content-Length: " .. #body .. "\r\n\r\n" .. body
end

function done(summary, latency)
  local failures = 0
  for _, count in pairs(summary.errors) do failures = failures + count end
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failures)
end
