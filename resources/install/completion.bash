# Completes bufscope and bufscope-target from their --help, so that it knows every option.
# shellcheck shell=bash

_bufscope() {
  local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
  local previous=${COMP_WORDS[COMP_CWORD - 1]} command=() help value choices i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; ++i)); do
    [[ ${COMP_WORDS[i]} == -- ]] || continue
    # What follows is the program's own command line.
    if ((i + 1 == COMP_CWORD)) && [[ $word != */* ]]; then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return 0
  done
  # bash splits --option=value into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} =~ ^[a-z]+$ ]]; then command=("${COMP_WORDS[1]}"); fi
  help=$("$program" "${command[@]}" --help 2>/dev/null)
  if [[ $previous =~ ^-[a-z-]+$ ]]; then
    value=$(sed -nE "s/^  (-[a-z], )?$previous(, --[a-z-]+)? ([^ ]+).*/\3/p" <<<"$help")
  fi
  if [[ ${value:-} == DIR ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -d -- "$word")
    return 0
  elif [[ ${value:-} ]]; then
    # Choices are in lower case. For anything else, the shell offers files.
    [[ $value =~ ^[a-z] ]] || return 0
    choices=${value//|/ }
  elif [[ $word == -* ]]; then
    choices=$(sed -nE 's/^  (-[a-z], )?(--[a-z-]+).*/\2/p' <<<"$help")
  elif ((COMP_CWORD == 1)); then
    choices=$(sed -nE -e '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' \
      -e 's/^(Usage:| ) +bufscope-target ([a-z]+).*/\2/p' <<<"$help")
  elif [[ ${command[0]:-} == explain ]]; then
    choices=$("$program" explain 2>/dev/null | sed -nE 's/^ *([a-z]+(-[a-z]+)+) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _bufscope bufscope bufscope-target
