#!/usr/bin/env bash
# Races `check` against one scrape by redis_exporter; measures what watching ten groups at the edge
# costs the server; then finds the slowest command that stream-watch sends about a stream of ten
# million entries. It starts a server of its own.
#
#   cargo build --release -p stream-watch && crates/stream-watch/benches/server.sh [race|edge|large]
#
# It needs redis-cli, hyperfine, curl and prometheus-redis-exporter. STREAM_SERVER names the server.
set -euo pipefail
program=${STREAM_WATCH:-target/release/stream-watch}
exporter_at=127.0.0.1:${EXPORTER_PORT:-19121}

folder=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf "$folder"' EXIT
"${STREAM_SERVER:-redis-server}" --port 0 --unixsocket "$folder/socket" --dir "$folder" --save "" \
  --slowlog-max-len 100000 > /dev/null &
url=unix://$folder/socket
server() { redis-cli -s "$folder/socket" "$@"; }
until server ping > /dev/null 2>&1; do sleep 0.1; done

race() {
  server eval "
    for s = 1, 1000 do
      local key = 's:' .. s
      for i = 1, 100 do redis.call('XADD', key, '*', 'type', 'loan', 'branch', 'north', 'copy', i) end
      for g = 1, 3 do
        redis.call('XGROUP', 'CREATE', key, 'g' .. g, 0)
        redis.call('XREADGROUP', 'GROUP', 'g' .. g, 'worker', 'COUNT', 20 * g, 'STREAMS', key, '>')
      end
    end" 0 > /dev/null
  prometheus-redis-exporter -redis.addr "$url" -check-streams 's:*' -web.listen-address "$exporter_at" \
    2> /dev/null &
  until curl -sf "$exporter_at/health" > /dev/null; do sleep 0.1; done
  echo "groups seen by redis_exporter: $(curl -s "$exporter_at/metrics" | grep -c '^redis_stream_group_consumers')"
  echo "seen by stream-watch: $("$program" check --url "$url" | sed -n 1p)"
  hyperfine --shell=none --warmup 5 --runs 30 --export-csv "$folder/race.csv" \
    -n "stream-watch check" "$program check --url $url --format prometheus" \
    -n "redis_exporter scrape" "curl -sf $exporter_at/metrics"
  # hyperfine shows only means. The fourth column of its file has the medians, in seconds.
  cut -d, -f1,4 "$folder/race.csv"
  server flushall > /dev/null
}

# Ten streams with an exact limit, each with a group that is overrun all the time.
edge() {
  for s in $(seq 10); do server xgroup create "e:$s" g 0 mkstream > /dev/null; done
  redis-cli -s "$folder/socket" -r -1 -i 0.005 eval "for s = 1, 10 do
    for _ = 1, 2 do redis.call('XADD', 'e:' .. s, 'MAXLEN', 100, '*', 'f', 'v') end
    redis.call('XREADGROUP', 'GROUP', 'g', 'w', 'COUNT', 1, 'NOACK', 'STREAMS', 'e:' .. s, '>') end" 0 > /dev/null &
  local traffic=$!
  cpu() { server info cpu | awk -F: '/^used_cpu_(sys|user):/ { sum += $2 } END { print sum }'; }
  local start=$(cpu); sleep 10; local middle=$(cpu)
  "$program" check --url "$url" --every 1s --for 10s | grep -c '^LOST\|^WARNING' | sed 's/$/ checks were not OK/' || true
  awk "BEGIN { printf \"the watch cost the server %.1f%% of a core\n\", 10 * ($(cpu) - 2 * $middle + $start) }"
  server info commandstats | grep -i xinfo
  kill $traffic
  server flushall > /dev/null
}

# Runs stream-watch, and prints how long it took and the slowest command above 1 ms.
slowest() {
  server slowlog reset > /dev/null
  local TIMEFORMAT="  %1R s in all, %1U s of them in its own code"
  echo "$*"
  time { "$program" "$@" --url "$url" > "$folder/output" || [ $? -lt 3 ]; }
  server eval "
    local worst = { 0, 0, 0, { 'none above 1 ms' } }
    for _, entry in ipairs(redis.call('SLOWLOG', 'GET', -1)) do
      if entry[3] > worst[3] then worst = entry end
    end
    return string.format('  slowest command: %.1f ms, %s', worst[3] / 1000, worst[4][1])" 0
}

large() {
  local start=$(($(date +%s) * 1000 - 10000000))
  id() { echo "$((start + $1))-0"; }
  for million in $(seq 0 9); do
    server eval "for i = 1, 1e6 do
      redis.call('XADD', 'large', string.format('%d', ARGV[1] + i), 'type', 'loan', 'copy', i) end" \
      0 $((start + million * 1000000)) > /dev/null
  done
  # No counter gives these groups' backlogs, and one has a million entries pending.
  server xgroup create large midway "$(id 5000000)" > /dev/null
  server xgroup create large unacknowledged "$(id 4000000)" > /dev/null
  server eval "for _ = 1, 100 do
    redis.call('XREADGROUP', 'GROUP', 'unacknowledged', 'w', 'COUNT', 1e4, 'STREAMS', 'large', '>') end" 0 > /dev/null
  server config set slowlog-log-slower-than 1000 > /dev/null
  slowest check
  slowest record --out "$folder/recording"
  slowest trim --key large --dry-run
  slowest trim --key large
  slowest trim --key large --cap 5,500,000
  slowest check
}

for benchmark in ${1:-race edge large}; do "$benchmark"; done
