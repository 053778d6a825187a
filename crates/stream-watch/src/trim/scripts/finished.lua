-- Deletes the entries that every group has finished with, but that lie behind a pending entry,
-- where no trim can reach them.
--
-- The cursor is the id to go on from and the id to stop at, as in '(5-0 90-0'. The first call fixes
-- the id to stop at. Otherwise a fast group could keep the caller busy for ever.

-- Whether a group's counters show that every entry that it has read is still pending. Such a group
-- has finished with nothing, and knowing that saves a walk over all its entries at every turn.
local function never_acknowledges(group)
  local read = group['entries-read']
  if not read or group.pending <= PAGE_ENTRIES then return false end
  local removed_so_far = stream['entries-added'] - stream.length
  return group.pending == read - removed_so_far
end

-- The last id that every group has read.
local function slowest_position()
  local slowest = groups[1]['last-delivered-id']
  for _, group in ipairs(groups) do
    if is_before(group['last-delivered-id'], slowest) then
      slowest = group['last-delivered-id']
    end
  end
  return slowest
end

if #groups == 0 then return reply() end
for _, group in ipairs(groups) do
  if never_acknowledges(group) then return reply() end
end

local from, last = cursor:match('(.+) (.+)')
if cursor == '' then
  from = head
  last = slowest_position()
end
local entries = read_page(from, last, PAGE_ENTRIES)
if #entries == 0 then return reply() end
find_needs(entries)

local finished = {}
for _, entry in ipairs(entries) do
  if #entry.needs == 0 then
    table.insert(finished, entry.id)
  end
end
send_with_ids({ 'XDEL', key }, finished)
done.removed = #finished
return reply('(' .. entries[#entries].id .. ' ' .. last)
