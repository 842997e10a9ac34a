#!/bin/sh
# usage: sanitized.sh TARGET RUNTIME CASE_TESTS [ARG...]
# Runs the ordinary build's scenario tests with a sanitized bufscope-target and agent.
set -eu
target=$1 runtime=$2
shift 2
if ! grep -q __asan_report "$(dirname "$target")/../lib/bufscope/libbufscope-agent.so"; then
  echo "the agent is not sanitized" >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The driver's threads do read what some scenarios free too early.
echo interceptor_via_lib:libpocl-devices >"$work/suppressions"
# PoCL's compiler leaks, and frees what it got from new. Some scenarios crash on purpose.
options=detect_leaks=0:alloc_dealloc_mismatch=0:handle_segv=0:use_sigaltstack=0
# Beside ASan, GCC's UBSan ignores log_path, so both report on stderr.
# What is not sanitized comes from the ordinary build, and is looked for beside the target.
mkdir "$work/bin"
ln -s "$(dirname "$1")/../../lib" "$work/lib"
cat >"$work/bin/target" <<END
#!/bin/sh
export ASAN_OPTIONS=$options:suppressions=$work/suppressions UBSAN_OPTIONS=print_stacktrace=1
LD_PRELOAD=$runtime exec "$target" "\$@" 2>>"$work/stderr"
END
chmod +x "$work/bin/target"

status=0
BUFSCOPE_TARGET=$work/bin/target "$@" || status=1
# A scenario with a mistake may end in any way, so its status does not tell of a report.
if grep -qE 'ERROR: AddressSanitizer|runtime error:' "$work/stderr"; then status=1; fi
cat "$work/stderr"
exit "$status"
