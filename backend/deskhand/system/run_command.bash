# Runs the command in $1.command with the state in $1.state, and leaves the new state in $1.after.
__deskhand_stem=$1
shift
__deskhand_save() {
    builtin : "${__deskhand_left_on=$SHELLOPTS}" # once, as the next line changes it
    builtin set +aeuvx
    builtin printf '%s\0%s\0' "$PWD" "$__deskhand_left_on"
    [[ ${BASHOPTS-unknown} == "$__deskhand_usual" ]] || builtin shopt -p # bash 3 has no BASHOPTS
    builtin umask -p
    for ((__deskhand_at = ${#DIRSTACK[@]} - 1; __deskhand_at > 0; __deskhand_at--)); do
        builtin printf 'pushd -n %q >/dev/null\n' "${DIRSTACK[__deskhand_at]}"
    done
    builtin printf '\0'
    builtin declare -f
    builtin alias -p
    builtin printf '\0'
    builtin declare -p
    builtin printf '\0end'
}
declare -p >"$__deskhand_stem.before" 2>/dev/null
shopt -s expand_aliases
__deskhand_usual=${BASHOPTS-} __deskhand_options=
source "$__deskhand_stem.state" 2>/dev/null
IFS= read -r -d '' __deskhand_command <"$__deskhand_stem.command"
# The trap covers `exit`; the last lines cover a command that sets a trap of its own.
trap '{ __deskhand_save >|"$__deskhand_stem.after"; } 2>/dev/null' EXIT
# `set -o` options start inside the eval, and the braces are read before it runs, so neither -x nor -v shows our lines.
{
    eval "$__deskhand_options$__deskhand_command"
    { __deskhand_status=$?; __deskhand_save >|"$__deskhand_stem.after"; } 2>/dev/null
    exit "$__deskhand_status"
}
