-- Acknowledges dead ids, which are pending ids whose entries are gone. No worker can get those
-- entries again, but each id still takes memory. One call looks at one page of one group's
-- pending list.
--
-- The cursor is a group's number and the id to go on from, as in '2 (5-0'.

local PAGE_IDS = 500

local oldest_entry = redis.call('XRANGE', key, head, '+', 'COUNT', 1)[1]

-- Whether a trim has removed the entry with this id.
local function is_trimmed(id)
  return not oldest_entry or is_before(id, oldest_entry[1])
end

-- Returns the dead ids in one page of a group's pending list. If the rest of the list may have more
-- of them, it also returns the last id that it looked at.
local function find_dead_ids(group, from)
  local dead_ids = {}
  local bytes_read = 0
  for i, pending in ipairs(redis.call('XPENDING', key, group.name, from, '+', PAGE_IDS)) do
    local id = pending[1]
    if is_trimmed(id) then
      table.insert(dead_ids, id)
    elseif is_before(stream['max-deleted-entry-id'], id) then
      -- No trim and no XDEL has come this far, so every later id has its entry.
      break
    else
      local entry = redis.call('XRANGE', key, id, id)[1]
      if entry then
        bytes_read = bytes_read + packed_bytes(entry[2])
      else
        table.insert(dead_ids, id)
      end
    end

    local is_page_full = i == PAGE_IDS or bytes_read >= PAGE_BYTES
    if is_page_full and id ~= stream['last-generated-id'] then return dead_ids, id end
  end
  return dead_ids
end

local group_number, from = cursor:match('(%d+) (.+)')
group_number = tonumber(group_number) or 1
-- Pass over the groups that have nothing pending.
while groups[group_number] and groups[group_number].pending == 0 do
  group_number = group_number + 1
  from = '-'
end
local group = groups[group_number]
if not group then return reply() end

local dead_ids, stopped_at = find_dead_ids(group, from or '-')
send_with_ids({ 'XACK', key, group.name }, dead_ids)
for _, id in ipairs(dead_ids) do
  count_taken(group.name, 'pending', id)
end

if stopped_at then return reply(group_number .. ' (' .. stopped_at) end
if group_number < #groups then return reply((group_number + 1) .. ' -') end
return reply()
