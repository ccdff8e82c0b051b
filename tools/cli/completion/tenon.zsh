#compdef tenon
# Commands and options come from the program's own help, so they are always those of the version
# that is run. Anything else is completed as a file name.

local program=${~words[1]} command word
local -a commands options

commands=(${(f)"$($program help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*  /\1:/p')"})
for word in $words[2,CURRENT-1]; do
    if [[ -z $command && -n ${(M)commands:#$word:*} ]]; then
        command=$word
    fi
done

case $command:$PREFIX in
:-*)
    options=('--help:list the commands' '--version:show the version')
    _describe option options
    ;;
*:-*)
    options=(${(f)"$($program help $command 2>/dev/null |
        sed -n '/^Options/,/^$/s/^  \(-.,\)\{0,1\} *\(--[a-z0-9-]*\).*  /\2:/p')"})
    _describe option options
    ;;
:* | help:*) _describe command commands ;;
*) _files ;;
esac
