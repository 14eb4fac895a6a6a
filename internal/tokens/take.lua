-- Pops tokens for a batch of one store's requests, each all or nothing.
--
-- KEYS: for each item, its list and then its levelling lock.
-- ARGV: the lock's life in ms; for each item, the most that it may be levelled to, or -1;
--       then for each row of like requests, how many, their number of lines, and each line's item number and tokens.
-- Reply: one character a request, 1 if it got its tokens.
--
-- A list is levelled only if it cannot serve the batch, or if there are no requests (warming).
-- It is filled in step with the demand, so a shop's many quiet items stay cheap. Only a filling
-- to the top can outrun the free units, so only that needs the lock.
-- A repeat of the call only skews the lists, which the next levelling mends.
local batchesAhead = 64
local items = #KEYS / 2
local first = items + 2

local demand = {}
local at = first
while at <= #ARGV do
  local last = at + 1 + 2 * ARGV[at + 1]
  for i = at + 2, last, 2 do
    local item = tonumber(ARGV[i])
    demand[item] = (demand[item] or 0) + ARGV[at] * ARGV[i + 1]
  end
  at = last + 1
end

local length, left = {}, {}
for item = 1, items do
  length[item] = redis.call('LLEN', KEYS[2 * item - 1])
  left[item] = length[item]
  local top, wanted = tonumber(ARGV[1 + item]), demand[item] or math.huge
  local target = math.min(top, wanted * batchesAhead)
  if top >= 0 and target ~= length[item] and length[item] < wanted
      and (target < top or redis.call('SET', KEYS[2 * item], 1, 'NX', 'PX', ARGV[1])) then
    left[item] = target
  end
end

local reply = {}
at = first
while at <= #ARGV do
  local last, copies = at + 1 + 2 * ARGV[at + 1], tonumber(ARGV[at])
  local served = copies
  for i = at + 2, last, 2 do
    served = math.min(served, math.floor(left[tonumber(ARGV[i])] / ARGV[i + 1]))
  end
  for i = at + 2, last, 2 do
    local item = tonumber(ARGV[i])
    left[item] = left[item] - served * ARGV[i + 1]
  end
  reply[#reply + 1] = string.rep('1', served) .. string.rep('0', copies - served)
  at = last + 1
end

for item = 1, items do
  resize(KEYS[2 * item - 1], length[item], left[item])
end
return table.concat(reply)
