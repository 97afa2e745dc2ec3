#!/usr/bin/env bash
# Usage: [REPORT=name] sync.sh FOLDER [FLAG... --] TARGET [ARGUMENT...]
# Pipes the reports of FOLDER/config.json into a target, and keeps its state in FOLDER.
# Flags before -- go to the tap, such as --resync workers.
# With REPORT, it reads that report alone, under a lock and a state of its own.
set -euo pipefail
umask 077
usage() {
  echo "usage: sync.sh FOLDER [FLAG... --] TARGET [ARGUMENT...]" >&2
  exit 2
}
[[ $# -gt 0 ]] || usage
cd "$1"
shift
name=${REPORT:-all}

tap=(tap-workday-raas --config config.json --state "$name.state" ${REPORT:+--select "$REPORT"})
if [[ ${1-} == -* ]]; then
  while [[ $# -gt 0 && $1 != -- ]]; do
    tap+=("$1")
    shift
  done
  shift || true
fi
[[ $# -gt 0 ]] || usage

exec 9>"$name.lock"
if ! flock --nonblock 9; then
  echo "skipped: the last run is still going" >&2
  exit 99
fi

touch "$name.state" # an empty state asks for a first load
status=0
"${tap[@]}" | "$@" >"$name.out" || status=$?

# A target prints a state once it has stored the rows before it, so keep its last
# one even if the run failed. Anything else, such as a cut line or the {} of a
# target that was sent no state, changes nothing.
if tail -n 1 "$name.out" | jq --null-input --exit-status 'input | select(.bookmarks)' >"$name.new" 2>/dev/null; then
  sync "$name.new"
  mv "$name.new" "$name.state"
fi
exit "$status"
