# shellcheck shell=bash
# Completion for tenon. Commands and options come from the program's own help, so they are always
# those of the version that is run. Anything else is left to bash, as a file name.

_tenon_commands() {
    "$1" help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'
}

_tenon_options() {
    "$1" help "$2" 2>/dev/null | sed -n '/^Options/,/^$/s/^  \(-.,\)\{0,1\} *\(--[a-z0-9-]*\).*/\2/p'
}

_tenon() {
    local program=${1/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]} commands command word offered
    commands=$(_tenon_commands "$program")
    command=
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]]; then
            command=$word
        fi
    done
    case $command:$current in
    :-*) offered='--help --version' ;;
    *:-*) offered=$(_tenon_options "$program" "$command") ;;
    :* | help:*) offered=$commands ;;
    *) offered= ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
}

complete -o default -F _tenon tenon
