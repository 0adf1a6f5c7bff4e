# Carries a host agent's hook call to Vanta's kernel, and the answer back. Every decision is the kernel's.
# It is run or sourced by `bash -p`, with HOST and EVENT. Vanta rewrites this file when it is upgraded.
# This is paid on every tool call, so the usual way never forks. The script always ends with `exit`.
# A repository can set variables here, so none changes what the script does.
here=${0%/*} has_read= payload= answer= mark= SECONDS=0 TMOUT= IFS=' '

# Beside the event go this process's id, and the shell that the host has been told to use. Bash makes up a SHELL where
# there is none, and does not export that.
shell=${CLAUDE_CODE_SHELL-}
[ -z "$shell" ] && [ "${BASH_VERSINFO:-0}" -ge 5 ] && [ "${SHELL@a}" = x ] && shell=$SHELL
[ -x "$shell" ] || shell=
case ${shell##*/} in bash | zsh) shell=${shell##*/} ;; *) shell= ;; esac
# Claude Code also says whether anybody is at its terminal, and what it puts before each command.
case $CLAUDE_CODE_SESSION_ATTENDED:$CLAUDE_CODE_ENTRYPOINT in 0:* | *:sdk-*) headless=1 ;; *) headless= ;; esac
case ${CLAUDE_CODE_SHELL_PREFIX-$here/vanta-shell} in "$here/vanta-shell") other_prefix= ;; *) other_prefix=1 ;; esac
event=$2,$$,$shell,$headless,$other_prefix

# A kernel that is silent may have been suspended, and is woken. One that runs takes no notice of the signal.
await_proof() {
  read -r -t 0.2 -N ${#proof} -u 3 given || { kill -CONT "$pid" && read -r -t 0.8 -N ${#proof} -u 3 given; }
}
# While the kernel works or waits for a person, it sends a dot every half second. Then come `=` and the answer.
await_answer() {
  silences=0
  while [ $SECONDS -lt 575 ] && [ $silences -lt 8 ]; do
    if read -r -t 1 -N 1 -u 3 mark; then
      [ "$mark" = . ] || break
      silences=0
    else
      [ $? -gt 128 ] && kill -CONT "$pid" || break
      silences=$((silences + 1))
    fi
  done
  [ "$mark" = = ] && { read -r -t 3 -N 1000000 -u 3 answer; [ $? -le 128 ] || answer=; }
}

# The token and the payload go only to a listener that has given the proof, which it looks up while the payload is read.
# `printf` sends line by line and stalls on TCP's delayed ack. So does the first `echo`, hence the one that goes nowhere.
# `read -N` came with bash 4.1. A payload too large for the socket's buffer could block `echo`, and is left to Node.
[ "${BASH_VERSINFO:-0}" -ge 4 ] && {
  read -r port pid hello proof token _ <"$here/../kernel/address" && [ -n "$token" ] && kill -0 "$pid" &&
    command exec 3<>"/dev/tcp/127.0.0.1/$port" && trap '' PIPE && echo >&2 && echo -n "$hello" >&3
} 2>/dev/null && has_read=1
[ -n "$has_read" ] && {
  read -r -N 2000000000 payload
  [ ${#payload} -lt 2000000 ] && await_proof && [ "$given" = "$proof" ] &&
    echo -n "hook $token $1 $event ${#payload} $payload" >&3 && await_answer
} 2>/dev/null
# The answer is the exit code, a space, one line for standard output, and then standard error.
case $answer in
  '0 '*) echo -n "${answer#0 }"; exit 0 ;;
  '2 '*) answer=${answer#2 }; echo "${answer%%$'\n'*}"; echo "${answer#*$'\n'}" >&2; exit 2 ;;
esac

# Node does the rest: it starts or replaces the kernel, or says why it cannot.
# Each line of `places` is a pattern. The first that matches counts, and of its matches the newest.
node= vanta= home= IFS=
newest() {
  found=
  for path in ${place#* }; do
    [ -f "$path" ] && { [ -z "$found" ] || [ "$path" -nt "$found" ]; } && found=$path
  done
}
while read -r place; do
  case $place in
    'home '*) home=${place#* } ;;
    'node '*) [ -n "$node" ] || { newest; node=$found; } ;;
    'vanta '*) [ -n "$vanta" ] || { newest; vanta=$found; } ;;
  esac
done <"$here/places"
# The installed command turns any exit but 0 and 2 into a refusal that tells how to take the hook out.
[ -n "$node" ] || { echo "Node was not found." >&2; exit 1; }
[ -n "$vanta" ] || { echo "Vanta's code was not found." >&2; exit 1; }
set -- /usr/bin/env -i "$node" "$vanta" "$home" "${here%/*}" "$1" "$event" "$SECONDS"
if [ -n "$has_read" ]; then printf %s "$payload" | "$@" 3>&-; else "$@" 3>&-; fi
exit
