#!/bin/sh
# usage: manual.sh PROGRAM PAGE
# Makes a manual page of the program's --help and of each command's, so that they cannot differ.
set -eu

# roff HEADING: a help text, with this macro before its headings.
roff() {
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" | awk -v heading="$1" '
    function text(line) { sub(/^ +/, "", line); print (line ~ /^\./ ? "\\&" : "") line }
    /^$/ { if (usage) print ".fi"; usage = entry = 0; gap = 1; next }
    /^Usage: / { print (heading == ".SH" ? ".SH SYNOPSIS" : ".PP") "\n.nf"; usage = 1 }
    usage { sub(/^Usage: /, ""); text($0); next }
    /^[A-Z][a-z ]*:$/ {
      sub(/:$/, "")
      print (heading == ".SH" ? ".SH " toupper($0) : ".PP\n.I " $0)
      gap = entry = 0
      next
    }
    /^  [^ ]/ {
      sub(/^  /, "")
      end = index($0 "  ", "  ")
      print ".TP\n\\fB" substr($0, 1, end - 1) "\\fR"
      if (end < length($0)) text(substr($0, end))
      gap = 0
      entry = 1
      next
    }
    /^[^ ]/ && (gap || entry) { print ".PP"; gap = entry = 0 }
    { text($0) }
    END { if (usage) print ".fi" }'
}

name=${1##*/}
help=$("$1" --help)
{
  echo ".TH $(echo "$name" | tr '[:lower:]' '[:upper:]') 1 \"\" \"$("$1" --version | head -n 1)\""
  printf '.nh\n.ad l\n.SH NAME\n%s \\- ' "$name"
  printf '%s\n' "$help" | awk '
    /^Usage: / { usage = 1 }
    usage && /^$/ { usage = 0; print; getline; if (!/:$/) print "Description:" }
    { print }' | roff .SH
  for command in $(printf '%s\n' "$help" | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'); do
    echo ".SH $name $command"
    "$1" "$command" --help | roff .SS
  done
  printf '.SH SEE ALSO\n'
  if [ "$name" = bufscope ]; then echo '.BR bufscope\-target (1),'; else echo '.BR bufscope (1),'; fi
  echo 'and the manual in share/doc/bufscope under the prefix of the installation.'
} >"$2.new"
mv "$2.new" "$2"
