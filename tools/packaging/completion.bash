# Completion for bash, and for zsh after `bashcompinit`. The words come from the program's own --help.
_fabrisim() {
  local -r program=${COMP_WORDS[0]} typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local -a command=()
  local words='' section=''
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  [[ $COMP_CWORD -gt 2 && ${COMP_WORDS[1]} =~ ^(bench|tune)$ ]] && command+=("${COMP_WORDS[2]}")
  [[ $before == --on ]] && section=Machines
  [[ $before == --mpi ]] && section=MPI
  if [[ -n $section ]]; then
    words=$("$program" list | awk -v section="$section" '/^[^ ]/ { inside = $1 == section; next } inside { print $1 }')
  elif [[ $typed == -* ]]; then
    words=$("$program" "${command[@]}" --help 2>/dev/null | grep -oE '^  (-h,)?--?[a-z-]+' | sed 's/-h,//')
  else
    words=$("$program" "${command[@]}" --help 2>/dev/null | awk '/^[^ ]/ { inside = /^Subcommands/ } inside && /^  [a-z]/ { print $1 }')
  fi
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}
complete -o default -F _fabrisim fabrisim
