#!/bin/sh
# usage: includes.sh SOURCE_ROOT ALLOWED FORBIDDEN COMPILER FLAG...
set -eu
root=$1 allowed=$2 forbidden=$3
shift 3

preprocess() {
  header=$1
  shift
  echo "#include \"$header\"" | LC_ALL=C "$@" -std=c++20 -x c++ -E -o /dev/null - 2>&1
}

fail() {
  echo "$*" >&2
  exit 1
}

[ -f "$root/$forbidden" ] || fail "there is no $forbidden to try"
preprocess "$allowed" "$@" || fail "$allowed cannot be included"
if complaint=$(preprocess "$forbidden" "$@"); then fail "$forbidden can be included"; fi
echo "$complaint" | grep -E "$forbidden(: No such file|' file not found)" || fail "$complaint"
