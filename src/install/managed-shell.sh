#!@BASH@ -p
# Claude Code's managed shell prefix, written by `vanta install --managed`. It leads to each user's own wrapper. A user
# for whom the sandbox does not work has none, and the gate has then issued no ticket for one.
# shellcheck disable=SC2154 # The search for the home folder sets vanta_own.
given_home=${HOME-}
@FIND_HOME@
[ -z "$given_home" ] || export HOME="$given_home"
[ -s "$vanta_own/vanta-shell" ] && exec "$vanta_own/vanta-shell" "$@"
case $1 in
  *'eval '*'pwd -P >|'*) exec "${CLAUDE_CODE_SHELL:-${SHELL:-$BASH}}" -c "$1" ;;
  *) exec /bin/sh -c "$1" ;;
esac
