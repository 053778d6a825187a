#!/usr/bin/env bash
# Races a turn of `trim` against a `check` of 1,000 streams that need no trimming, then finds the
# slowest command that a trim sends about a large stream, and the time and memory of a turn over
# many streams. It starts a server of its own.
#
#   cargo build --release -p stream-watch && crates/stream-watch/benches/trim.sh [race|large|many]
#
# It needs redis-cli, hyperfine and GNU time. STREAM_SERVER names the server.
set -euo pipefail
program=${STREAM_WATCH:-target/release/stream-watch}

folder=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf "$folder"' EXIT
"${STREAM_SERVER:-redis-server}" --port 0 --unixsocket "$folder/socket" --dir "$folder" --save "" \
  --slowlog-max-len 100000 > /dev/null &
export STREAM_WATCH_URL=unix://$folder/socket STREAM_WATCH_KEY='s:*'
server() { redis-cli -s "$folder/socket" "$@"; }
until server ping > /dev/null 2>&1; do sleep 0.1; done

# Three groups on each stream, which have read these many entries, with or without NOACK.
race_with() {
  server eval "
    for s = 1, 1000 do
      local key = 's:' .. s
      for i = 1, 100 do redis.call('XADD', key, '*', 'type', 'loan', 'branch', 'north', 'copy', i) end
      for g = 1, 3 do
        redis.call('XGROUP', 'CREATE', key, 'g' .. g, 0)
        redis.call('XREADGROUP', 'GROUP', 'g' .. g, 'worker', 'COUNT', $1, $2 'STREAMS', key, '>')
      end
    end" 0 > /dev/null
  hyperfine --shell=none --warmup 5 --runs 30 \
    -n check "$program check --format prometheus" -n trim "$program trim --budget 1GiB"
  server flushall > /dev/null
}

race() {
  echo "Every group has entries pending"; race_with '20 * g' ''
  echo "Every entry is finished with, but recent"; race_with 100 "'NOACK',"
}

# Trims, and prints what happened and the slowest command above 1 ms.
slowest() {
  server slowlog reset > /dev/null
  local TIMEFORMAT="  %1R s in all"
  echo "trim $*"
  time { "$program" trim "$@" | sed -n '1s/^/  /p' || true; }
  server eval "
    local slow, worst = redis.call('SLOWLOG', 'GET', -1), 0
    for _, entry in ipairs(slow) do worst = math.max(worst, entry[3]) end
    return string.format('  %d commands above 1 ms; the slowest took %.1f ms', #slow, worst / 1000)" 0
}

# Three million entries: one million finished with, one pending and one unread.
large() {
  for _ in 1 2 3; do
    server eval "for i = 1, 1e6 do redis.call('XADD', 's:large', '*', 'type', 'loan', 'copy', i) end" 0 > /dev/null
  done
  server xgroup create s:large g 0 > /dev/null
  for noack in "'NOACK'," ''; do
    server eval "for _ = 1, 100 do
      redis.call('XREADGROUP', 'GROUP', 'g', 'w', 'COUNT', 1e4, $noack 'STREAMS', 's:large', '>') end" 0 > /dev/null
  done
  server config set slowlog-log-slower-than 1000 > /dev/null
  slowest --keep 0
  slowest --budget 10MiB
  slowest --cap 1000
}

# Streams that each lose entries to a cap. A second turn, which has nothing to remove, follows.
many() {
  for streams in 10000 40000; do
    server flushall > /dev/null
    server eval "
      for s = 1, $streams do
        redis.call('XGROUP', 'CREATE', 's:' .. s, 'g', 0, 'MKSTREAM')
        for i = 1, 5 do redis.call('XADD', 's:' .. s, '*', 'copy', i) end
      end" 0 > /dev/null
    env time --quiet --format "$streams streams, two turns: %e s in all, %U s of its own, %M KB" \
      "$program" trim --cap 3 --budget 1GiB --every 10ms --for 10ms > /dev/null || true
  done
}

for benchmark in ${1:-race large many}; do "$benchmark"; done
