# The hook of the hosts' managed settings, written by `vanta install --managed`. One copy serves every user: it sets
# Vanta up in their home folder at their first call, and then runs the usual hook for that folder.
# shellcheck disable=SC2154 # The next line sets vanta_home and vanta_own.
@FIND_HOME@
[ -s "$vanta_own/places" ] && [ -s "$vanta_own/vanta-hook.sh" ] && [ "$vanta_own/enrolled" -nt @SELF@ ] ||
  /usr/bin/env -i @ENROL@ "$vanta_home" </dev/null >&2

# The usual hook finds its folder by $0, which only bash 5 can set without another process.
if [ "${BASH_VERSINFO:-0}" -ge 5 ]; then
  BASH_ARGV0=$vanta_own/vanta-hook.sh
  [ -r @HOOK@ ] && . @HOOK@
  exit 1
fi
@BASH@ --norc -p -c '[ -r "$3" ] && . "$3"; exit 1' "$vanta_own/vanta-hook.sh" "$1" "$2" @HOOK@
exit
