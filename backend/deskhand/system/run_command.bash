# Runs the command in $1.command with the state in $1.state, and leaves the new state in $1.after.
__deskhand_stem=$1
shift
__deskhand_save() {
    builtin set +eux
    builtin printf '%s\0' "$PWD"
    builtin declare -f
    builtin alias -p
    builtin printf '\0'
    builtin declare -p
    builtin printf '\0end'
}
declare -p >"$__deskhand_stem.before" 2>/dev/null
shopt -s expand_aliases
source "$__deskhand_stem.state" 2>/dev/null
IFS= read -r -d '' __deskhand_command <"$__deskhand_stem.command"
# The trap covers `exit`; the last lines cover a command that sets a trap of its own.
trap '{ __deskhand_save >|"$__deskhand_stem.after"; } 2>/dev/null' EXIT
eval "$__deskhand_command"
{ __deskhand_status=$?; __deskhand_save >|"$__deskhand_stem.after"; } 2>/dev/null
exit "$__deskhand_status"
