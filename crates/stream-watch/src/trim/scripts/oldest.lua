-- Removes the oldest entries of a stream that is over a limit, and says who needed them. It
-- measures and cuts in one step, so two callers at once never cut twice for the same excess.
--
-- The cursor is the id to stop at. The first call fixes that id. Otherwise a fast producer could
-- keep the caller busy for ever.

-- A budget's limit is in bytes, and a cap's is in entries.
local is_budget = ARGV[4] == '1'
local limit = tonumber(ARGV[5])

-- Until the caller has announced a loss, the script stops at the first entry that is needed.
local may_take_needed = ARGV[6] == '1'

-- Losses up to this id have been reported already. A failover can bring such entries back.
local reported_through = ARGV[7]

-- With a server's default settings, a listpack is full at this size.
local LISTPACK_BYTES = 4096

-- No server counts more than this for a pending id. Redis 7.0 comes nearest.
local MOST_BYTES_PER_ID = 1300

-- Returns the most entries that this call may remove, and the most bytes that it need free.
local function measure_excess()
  if not is_budget then return length - limit, math.huge end
  local bytes = redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 5000)
  local excess_bytes = bytes - limit
  -- The oldest entries may be larger than the average. So go only halfway, and then measure again.
  return math.ceil(length * excess_bytes / bytes / 2), excess_bytes
end

-- The most memory that removing an entry can free.
local function most_freed_by(entry)
  local bytes = entry.bytes
  -- Where entries have been deleted, this one may be all that is left in its listpack.
  if is_before(entry.id, stream['max-deleted-entry-id']) then
    bytes = bytes + LISTPACK_BYTES
  end
  for _, need in ipairs(entry.needs) do
    if need.reason == 'pending' then
      bytes = bytes + MOST_BYTES_PER_ID
    end
  end
  return bytes
end

-- Chooses the entries to remove, from the start of a page.
local function choose(entries, excess_bytes)
  local chosen = {}
  local most_freed = 0
  for _, entry in ipairs(entries) do
    if most_freed >= excess_bytes then break end
    if #entry.needs > 0 and not may_take_needed then
      done.first_needed = entry.id
      break
    end
    table.insert(chosen, entry)
    most_freed = most_freed + most_freed_by(entry)
  end
  return chosen
end

-- Notes who needed an entry that has been removed.
local function account_for(entry)
  for _, need in ipairs(entry.needs) do
    if is_before(reported_through, entry.id) then
      count_taken(need.group, need.reason, entry.id)
    end
    -- A pending id can take more memory than its entry, so a budget removes both. If the user may
    -- not send XACK, `pcall` ignores the refusal, and dead_ids.lua reports it at the next turn.
    if is_budget and need.reason == 'pending' then
      redis.pcall('XACK', key, need.group, entry.id)
    end
  end
end

local excess_entries, excess_bytes = measure_excess()
if excess_entries <= 0 then return reply() end

local last = cursor ~= '' and cursor or stream['last-generated-id']
local entries = read_page(head, last, math.min(excess_entries, PAGE_ENTRIES))
if #entries == 0 then return reply() end
find_needs(entries)
local chosen = choose(entries, excess_bytes)

-- A server does not undo a script that fails. So the trim, which may be refused, comes before any
-- entry is acknowledged.
if not is_dry_run and #chosen > 0 then
  redis.call('XTRIM', key, 'MAXLEN', length - #chosen)
end
for _, entry in ipairs(chosen) do
  account_for(entry)
  done.last_removed = entry.id
end
done.removed = #chosen

local is_cap_met = not is_budget and #chosen == excess_entries
if is_cap_met or done.first_needed then return reply() end
return reply(last)
