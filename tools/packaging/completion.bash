# Completion for bash, and for zsh after `bashcompinit`. The words come from the program's own --help and `list`.
_fabrisim_listed() {
  "$1" list | awk -v section="$2" -v end="${3:-}" '/^[^ ]/ { inside = $1 == section; next } inside && NF { print $1 end }'
}

_fabrisim() {
  local -r program=${COMP_WORDS[0]} typed=${COMP_WORDS[COMP_CWORD]#=}
  local before=${COMP_WORDS[COMP_CWORD - 1]} words=''
  local -a command=()
  # bash takes `--on=fr` for three words.
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  [[ $COMP_CWORD -gt 2 && ${COMP_WORDS[1]} =~ ^(bench|tune)$ ]] && command+=("${COMP_WORDS[2]}")
  case $before:$typed in
    *:-*) words=$("$program" "${command[@]}" --help 2>/dev/null | grep -oE '^ {2,10}(-h, *)?--?[a-z-]+' | sed 's/-h,//') ;;
    --on:* | describe:*) words=$(_fabrisim_listed "$program" Machines) ;;
    --mpi:*) words=$(_fabrisim_listed "$program" MPI) ;;
    --pattern:*) words=$(_fabrisim_listed "$program" Traffic) ;;
    --model:*) words='packet flow analytic' ;;
    --placement:*) words='block cyclic folded random' ;;
    --allocation:*) words='first random spread' ;;
    --buffers:*) words='host gpu' ;;
    run:* | explain:* | sweep:* | compare:* | export:* | thresholds:* | placement:* | --with:*)
      words=$(_fabrisim_listed "$program" Generators :)
      ;;
    *) words=$("$program" "${command[@]}" --help 2>/dev/null | awk '/^[^ ]/ { inside = tolower($0) ~ /^subcommands/ } inside && /^  [a-z]/ { print $1 }') ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
  # A generator's options follow its colon.
  [[ ${COMPREPLY[0]:-} == *: ]] && compopt -o nospace 2>/dev/null
  # Where a file would do as well, the names must not hide it.
  if [[ ${#COMPREPLY[@]} -gt 0 && $before =~ ^(--on|--mpi|--placement|--with|describe|run|explain|sweep|compare|export|thresholds|placement)$ ]]; then
    local file
    while IFS= read -r file; do COMPREPLY+=("$file"); done < <(compgen -f -- "$typed")
  fi
  return 0
}
complete -o default -F _fabrisim fabrisim
