#!/bin/sh
# Sorts numbers by their prime factors with JSON over HTTP. Usage: client.sh http://HOST:PORT
set -eu
server=$1

call() {
  curl --silent --show-error --fail-with-body --header "Authorization: Bearer ${AKIN_TOKEN:-}" \
    --data-binary "${2:-@-}" "$server/akin.$1"
}

jq -nc '{header: {run: "curl"}, items: [range(2; 1000) | select(80015040000 % . == 0) | {id: tostring}]}' |
  call oracle.v1.OracleService/PutItems >/dev/null
call solver.v1.SolverService/CreateRun '{"run": "curl"}' >/dev/null

while [ "$(call solver.v1.SolverService/GetRun '{"run": "curl"}' | jq -r .run.state)" = RUN_STATE_RUNNING ]; do
  call oracle.v1.OracleService/Lease '{"run": "curl", "labeler": "jq", "limit": 1000, "wait": "1s"}' |
    jq -c 'def gcd($a; $b): if $b == 0 then $a else gcd($b; $a % $b) end;
      {run: "curl", labeler: "jq", answers: [.questions[] |
        {id, verdict: (if gcd(.a.id | tonumber; .b.id | tonumber) > 1 then "VERDICT_YES" else "VERDICT_NO" end)}]}' |
    call oracle.v1.OracleService/Submit >/dev/null
done

call solver.v1.SolverService/GetResult '{"run": "curl"}' |
  jq -r '.result.page.items[] | [.id, .clusters[]] | join(" ")'
