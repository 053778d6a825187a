-- Trims a stream safely: it removes no entry that a group has yet to read or acknowledge.
-- A script is atomic, so no group can be created or rewound between the look and the cut.
--
--   redis-cli --eval trim.lua KEY          spares the last 5 minutes, for readers with no group
--   redis-cli --eval trim.lua KEY , 60     spares the last 60 seconds
--
-- Each call does a bounded amount of work. Call it until its reply no longer starts with "again".
-- The reply has five parts: why the call stopped, the entries removed, the entries left, the oldest
-- id that must be kept, and the group that needs that entry.

-- Before 7.0, a trim by MINID can remove entries that it should keep (redis/redis issue 9410).
if not redis.REDIS_VERSION_NUM then
  return redis.error_reply('ERR trimming is not safe before Redis 7.0, so nothing was removed')
end

local key = KEYS[1]

local keep_seconds = tonumber(ARGV[1] or 300)
if not keep_seconds or keep_seconds < 0 then
  return redis.error_reply('ERR the first argument is the seconds to keep, such as 300')
end

-- The second argument is the time in milliseconds, for a user who may not send TIME.
local given_now_ms = ARGV[2]

-- The third argument is an id, and makes this a dry run. The script then removes nothing, and acts
-- as if the stream began at that id.
local dry_run_from = ARGV[3]

local ONE_DAY_MS = 24 * 60 * 60 * 1000
local LAST_POSSIBLE_ID = '18446744073709551615-18446744073709551615'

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

-- Turns a reply such as { 'pending', 5 } into the table { pending = 5 }.
local function by_name(list)
  local fields = {}
  for i = 1, #list, 2 do
    fields[list[i]] = list[i + 1]
  end
  return fields
end

-- The id of the first entry from `from` to `last`, or nil if there is none. As in XRANGE, a `from`
-- of '(5-0' means the entries after 5-0.
local function first_entry(from, last)
  -- A server refuses a range that starts after the last possible id.
  if from == '(' .. LAST_POSSIBLE_ID then return nil end
  local entry = redis.call('XRANGE', key, from, last, 'COUNT', 1)[1]
  return entry and entry[1]
end

local groups = redis.call('XINFO', 'GROUPS', key)
local oldest = first_entry(dry_run_from or '-', '+')

-- The id of the oldest entry that is too new to remove, or nil if there is none.
local function oldest_recent()
  if keep_seconds == 0 then return nil end
  local now_ms = given_now_ms or redis.call('TIME')[1] * 1000
  local from_ms = math.max(now_ms - keep_seconds * 1000, 0)
  -- An id that is over a day ahead is not a time at all, so its entry is not recent.
  local last_ms = now_ms + ONE_DAY_MS
  return first_entry(string.format('%d', from_ms), string.format('%d', last_ms))
end

-- A pending id whose entry is gone holds nothing back. One call steps over at most this many.
local steps_left = 20

-- Returns the id of the oldest entry that a group needs, or nil if there is none, and the reason.
local function oldest_needed(group)
  local first_unread = first_entry('(' .. group['last-delivered-id'], '+')
  local from = oldest
  while from do
    local pending = redis.call('XPENDING', key, group.name, from, first_unread or '+', 1)[1]
    if not pending then break end
    local pending_id = pending[1]
    from = first_entry(pending_id, '+')
    if from == pending_id then return pending_id, 'pending' end

    -- That id's entry is gone, so the search goes on from the next entry.
    steps_left = steps_left - 1
    if from and steps_left <= 0 then return from, 'again' end
  end
  return first_unread, 'unread'
end

-- Finds where the trim must stop. The result has the `id` of the oldest entry to keep, the `reason`
-- for keeping that entry, and the `group` that needs it. With no `id`, every entry may go.
local function find_stop()
  local stop = { reason = 'finished' }
  local recent = oldest_recent()
  if recent then
    stop = { id = recent, reason = 'recent' }
  end
  for _, fields in ipairs(groups) do
    -- Once everything must stay, no other group can change the answer.
    if stop.id == oldest then break end
    local group = by_name(fields)
    local id, reason = oldest_needed(group)
    if id and (not stop.id or is_before(id, stop.id)) then
      stop = { id = id, reason = reason, group = group.name }
    end
  end
  return stop
end

-- Trims by a rule such as MINID 5-0. Returns how many entries went, and whether more remain to go.
--
-- Only a trim with `~` takes a LIMIT, and it removes only whole listpacks. So that trim goes first.
-- When it finds nothing more to remove, an exact trim removes the last few entries.
local function trim(rule, threshold)
  local removed = 0
  for _ = 1, 2 do
    local in_whole_listpacks = redis.call('XTRIM', key, rule, '~', threshold, 'LIMIT', 1000)
    if in_whole_listpacks == 0 then
      return removed + redis.call('XTRIM', key, rule, threshold), false
    end
    removed = removed + in_whole_listpacks
  end
  return removed, true
end

-- Builds the reply. A missing part is false, because a nil would end the reply early.
local function reply(stop, removed)
  return { stop.reason, removed, redis.call('XLEN', key), stop.id or false, stop.group or false }
end

-- A group that is created tomorrow may want everything.
if #groups == 0 then return reply({ reason = 'no groups' }, 0) end

local stop = find_stop()
if dry_run_from or stop.id == oldest then return reply(stop, 0) end

local removed, has_more
if stop.id then
  -- An entry with this id exists, so the trim never leaves a listpack empty. Redis 8.8.0 would save
  -- an empty listpack, and then refuse to start.
  removed, has_more = trim('MINID', stop.id)
else
  removed, has_more = trim('MAXLEN', 0)
end
if has_more then
  stop.reason = 'again'
end
return reply(stop, removed)
