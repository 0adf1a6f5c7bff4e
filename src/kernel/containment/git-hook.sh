#!@BASH@ -p
# Stands for each of git's hooks, by a link of that name, and runs the repository's own in Vanta's sandbox.
GIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS//"core.hooksPath=${0%/*}"/vanta.hooks=contained}
ticket=$VANTA_HOOK_TICKET path=${VANTA_HOOK_PATH:-$PATH}
unset VANTA_HOOK_TICKET VANTA_HOOK_PATH
hook=$(git rev-parse --git-path "hooks/${0##*/}") || exit
[ -f "$hook" ] && [ -x "$hook" ] || exit 0

# The hook that Git LFS installs only calls git, and needs its keys.
lfs='^#!/bin/sh'$'\n''command -v git-lfs [^'$'\n'']*'$'\n''git lfs [a-z-]+ "\$@"$'
[[ $(head -c 1024 "$hook" | tr -d '\0') =~ $lfs ]] && exec git lfs "${0##*/}" "$@"

PATH=$path PERL_BADLANG=0 exec @SUPERVISOR@ "$ticket" "$hook" "$@"
