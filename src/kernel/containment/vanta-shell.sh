#!/bin/sh
# Runs a host agent's command: in Vanta's sandbox if the gate left a ticket for it, and else just as the host would.
# Vanta rewrites this file when it is upgraded. Every command pays for it, so the way without a ticket starts only the shell.
#   vanta-shell SCRIPT                 as Claude Code's shell prefix, which gets its hooks and MCP servers too
#   vanta-shell [OPTIONS] -c COMMAND   as OpenCode's shell
#   vanta-shell --ticket ID COMMAND    in a command that a hook has rewritten
#   vanta-shell --bash ID COMMAND      the same, for a host that runs bash whatever the user's shell

vanta_shell=@BASH@ vanta_ticket= vanta_screened=
case $SHELL in /*/bash | /*/zsh) vanta_shell=$SHELL ;; esac

case $#:$1 in
  3:--ticket) vanta_ticket=$2; set -- -c "$3" ;;
  3:--bash) vanta_shell=@BASH@ vanta_ticket=$2; set -- -c "$3" ;;
  1:-* | 0:) exec "$vanta_shell" "$@" ;;
  1:*'eval '*'pwd -P >|'*)
    case $CLAUDE_CODE_SHELL in /*bash | /*zsh) vanta_shell=$CLAUDE_CODE_SHELL ;; esac
    case $vanta_shell:$1 in
      *zsh:*/snapshot-bash-*) vanta_shell=@BASH@ ;;
      *bash:*/snapshot-zsh-*) vanta_shell=zsh ;;
    esac
    vanta_screened=$1
    set -- -c "$1" ;;
  1:*) exec /bin/sh -c "$1" ;;
esac

# The first line of a ticket is a word of its command.
is_awaited() {
  for vanta_script; do :; done
  for vanta_file in @TICKETS@/*; do
    read -r vanta_word <"$vanta_file" && case $vanta_script in *"$vanta_word"*) return 0 ;; esac
  done
  return 1
} 2>/dev/null

if [ -n "$vanta_ticket" ] || is_awaited "$@"; then
  export PERL_BADLANG=0
  set -- @SUPERVISOR@ "$vanta_ticket" "$vanta_shell" "$@"
else
  set -- "$vanta_shell" "$@"
fi
[ -n "$vanta_screened" ] || exec "$@"

# Claude Code lets no hook mask the output of a command that fails, so that is done before it sees the end.
"$@" && exit
vanta_status=$?
PERL_BADLANG=0 @REPORT_FAILURE@ "$vanta_screened"
exit $vanta_status
