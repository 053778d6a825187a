-- The first part of each of the other scripts in this folder.
--
-- A call does a bounded amount of work, so that it never holds the server up. As with SCAN, the
-- reply has a cursor if there is more to do, and the next call passes that cursor back.

local key = KEYS[1]

-- The cursor is empty at the first call.
local cursor = ARGV[1]

-- A dry run changes nothing. It passes the id at which the stream would begin by now, and the
-- number of entries that would be gone. A real run passes an empty id, and 0.
local is_dry_run = ARGV[2] ~= ''
local head = is_dry_run and ARGV[2] or '0-0'
local length = redis.call('XLEN', key) - tonumber(ARGV[3])

-- Turns a reply such as { 'length', 5 } into the table { length = 5 }.
local function by_name(list)
  local fields = {}
  for i = 1, #list, 2 do
    fields[list[i]] = list[i + 1]
  end
  return fields
end

local stream = by_name(redis.call('XINFO', 'STREAM', key))
local groups = {}
for i, list in ipairs(redis.call('XINFO', 'GROUPS', key)) do
  groups[i] = by_name(list)
end

-- One call reads one page, which ends at about this many bytes or entries. Each entry may cost a
-- question about each group, so more groups make a shorter page.
local PAGE_BYTES = 256 * 1024
local PAGE_ENTRIES = math.min(200, math.ceil(1000 / (#groups + 1)))

-- Compares two numbers that are written as text. Lua's own numbers cannot hold 64 bits.
local function is_less(a, b)
  if #a ~= #b then return #a < #b end
  return a < b
end

-- Whether the id `a` comes before the id `b`.
local function is_before(a, b)
  local a_ms, a_sequence = a:match('(%d+)%-(%d+)')
  local b_ms, b_sequence = b:match('(%d+)%-(%d+)')
  if a_ms ~= b_ms then return is_less(a_ms, b_ms) end
  return is_less(a_sequence, b_sequence)
end

-- Roughly the bytes that an entry takes in a listpack. `fields` has names and values in turn. The
-- names are left out, since a listpack stores them only once.
local function packed_bytes(fields)
  local bytes = 8
  for i = 2, #fields, 2 do
    bytes = bytes + #fields[i] + 2
  end
  return bytes
end

-- Reads up to `count` entries, from `from` to `last`, and gives each one's `id` and `bytes`. As in
-- XRANGE, a `from` of '(5-0' means the entries after 5-0.
local function read_page(from, last, count)
  local entries = {}
  local page_bytes = 0
  while from ~= '(' .. last and #entries < count and page_bytes < PAGE_BYTES do
    -- The entries may be huge, so ask for one at first, and then for twice as many each time.
    local wanted = math.min(#entries + 1, count - #entries)
    local found = redis.call('XRANGE', key, from, last, 'COUNT', wanted)
    for _, id_and_fields in ipairs(found) do
      local entry = { id = id_and_fields[1], bytes = packed_bytes(id_and_fields[2]) }
      table.insert(entries, entry)
      page_bytes = page_bytes + entry.bytes
      from = '(' .. entry.id
    end
    if #found < wanted then break end
  end
  return entries
end

-- Whether a group has a pending id from `first` to `last`.
local function has_pending(group, first, last)
  return #redis.call('XPENDING', key, group.name, first, last, 1) > 0
end

-- Gives each entry of a page its `needs`: a list of the groups that need the entry, each with the
-- reason. The page must not be empty.
local function find_needs(entries)
  for _, entry in ipairs(entries) do
    entry.needs = {}
    -- Nobody can tell who reads a stream that has no groups, so all its entries count as unread.
    if #groups == 0 then
      table.insert(entry.needs, { group = false, reason = 'unread' })
    end
  end
  for _, group in ipairs(groups) do
    -- One question about the whole page usually saves a question about each entry.
    local page_has_pending = has_pending(group, entries[1].id, entries[#entries].id)
    for _, entry in ipairs(entries) do
      -- After a rewind, an entry can be both unread and pending. It then counts as unread.
      if is_before(group['last-delivered-id'], entry.id) then
        table.insert(entry.needs, { group = group.name, reason = 'unread' })
      elseif page_has_pending and has_pending(group, entry.id, entry.id) then
        table.insert(entry.needs, { group = group.name, reason = 'pending' })
      end
    end
  end
end

-- Sends a command, such as { 'XDEL', key }, with a list of ids after it. A dry run only checks
-- that the user may send the command.
local function send_with_ids(command, ids)
  if #ids == 0 then return end
  for _, id in ipairs(ids) do
    table.insert(command, id)
  end
  if not redis.acl_check_cmd(unpack(command)) then
    error({ err = 'NOPERM this user lacks +' .. command[1]:lower() })
  end
  if not is_dry_run then
    redis.call(unpack(command))
  end
end

-- What this call has done, for its reply. `Reply` in ../scripts.rs explains the parts. A missing
-- part is false, because a nil would end the reply early.
local done = { removed = 0, last_removed = false, first_needed = false, taken_by_group = {} }

-- Adds an id to those that this call takes from a group. `reason` is 'unread' or 'pending'.
local function count_taken(group_name, reason, id)
  local taken = done.taken_by_group[group_name] or { unread = 0, pending = 0, first = id }
  taken[reason] = taken[reason] + 1
  taken.last = id
  done.taken_by_group[group_name] = taken
end

-- Builds the script's reply. With no `next_cursor`, the reply says that the work is complete.
local function reply(next_cursor)
  local rows = {}
  for group_name, taken in pairs(done.taken_by_group) do
    table.insert(rows, { group_name, taken.unread, taken.pending, taken.first, taken.last })
  end
  local left = length - done.removed
  return { next_cursor or false, left, done.removed, done.last_removed, done.first_needed, rows }
end

