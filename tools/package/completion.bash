# shellcheck shell=bash
# Bash completion for gpusim. Commands, options and policies come from the program itself.

_gpusim() {
    local program=$1 word=$2 previous=$3 command=run choices=
    [[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[1]}

    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        choices=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif [[ $previous == --policy ]]; then
        choices=$("$program" policies | grep -x '[a-z-]\{1,\}')
    elif [[ $previous == --format ]]; then
        choices="table json csv markdown"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _gpusim gpusim
