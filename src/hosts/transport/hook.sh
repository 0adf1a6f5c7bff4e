# Carries a host agent's hook call to Vanta's kernel, and the answer back. Every decision is the kernel's.
# It is run or sourced by `bash -p` or `zsh --emulate sh`, with HOST and EVENT. Vanta rewrites it when it is upgraded.
# This is paid on every tool call, so the usual way never forks. The script always ends with `exit`.
# A repository can set variables here, so none changes what the script does. One that it set would also stay exported.
unset payload answer got part ARGV0 REPORTTIME REPORTMEMORY TMOUT
here=${0%/*} can_connect= has_read= shell=${CLAUDE_CODE_SHELL-} SECONDS=0 FUNCNEST=9 IFS=' '
# A payload too large for the socket's buffer could block the write, and is left to Node.
max_payload=2000000

# All that differs between the two shells. Zsh is known by its options, as a variable could come from the environment.
# `receive SECONDS BYTES` reads from the kernel into `got`. Its status is over 128 if the time ran out.
if command set -o shwordsplit +o multibyte 2>/dev/null; then
  can_connect=1 send=syswrite shell=${shell:-$SHELL}
  connect() { zmodload zsh/net/tcp zsh/system && ztcp -d 3 127.0.0.1 "$port"; }
  # Zsh's `read` makes a system call for each byte.
  receive() {
    got= part=
    while [ ${#got} -lt "$2" ]; do
      sysread -t "$1" -s $(($2 - ${#got})) -i "${3:-3}" part || return $(($? == 4 ? 129 : 1))
      got=$got$part
    done
  }
  read_payload() { receive 575 $max_payload 0; payload=$got; }
elif [ "${BASH_VERSINFO:-0}" -ge 4 ]; then
  # `printf` sends line by line and stalls on TCP's delayed ack. So does the first `echo`, hence the one that goes nowhere.
  can_connect=1 send='echo -n'
  # Bash makes up a SHELL where there is none, and does not export that.
  [ -z "$shell" ] && [ "${BASH_VERSINFO[0]}" -ge 5 ] && [ "${SHELL@a}" = x ] && shell=$SHELL
  connect() { command exec 3<>"/dev/tcp/127.0.0.1/$port" && echo >&2; }
  # `read -N` came with bash 4.1.
  receive() { got=; read -r -t "$1" -N "$2" -u 3 got; }
  read_payload() { read -r -N $max_payload payload; }
fi

# Beside the event go this process's id, and the shell that the host has been told to use.
[ -x "$shell" ] || shell=
case ${shell##*/} in bash | zsh) shell=${shell##*/} ;; *) shell= ;; esac
# Claude Code also says whether anybody is at its terminal, and what it puts before each command.
case $CLAUDE_CODE_SESSION_ATTENDED:$CLAUDE_CODE_ENTRYPOINT in 0:* | *:sdk-*) headless=1 ;; *) headless= ;; esac
case ${CLAUDE_CODE_SHELL_PREFIX-$here/vanta-shell} in
  "$here/vanta-shell" | /etc/vanta/hook/vanta-shell) other_prefix= ;;
  *) other_prefix=1 ;;
esac
event=$2,$$,$shell,$headless,$other_prefix

# A kernel that is silent may have been suspended, and is woken. One that runs takes no notice of the signal.
await_proof() {
  receive 0.2 ${#proof} || { kill -CONT "$pid" && receive 0.8 ${#proof}; }
  [ -n "$got" ] && [ "$got" = "$proof" ]
}
# While the kernel works or waits for a person, it sends a dot every half second. Then come `=` and the answer.
await_answer() {
  silences=0
  while [ $SECONDS -lt 575 ] && [ $silences -lt 8 ]; do
    if receive 1 1; then
      [ "$got" = . ] || break
      silences=0
    else
      [ $? -gt 128 ] && kill -CONT "$pid" || break
      silences=$((silences + 1))
    fi
  done
  [ "$got" = = ] && { receive 3 $((8 * max_payload)); [ $? -eq 1 ] && answer=$got; }
}

# The token and the payload go only to a listener that has given the proof, which it looks up while the payload is read.
[ -n "$can_connect" ] && {
  read -r port pid hello proof token rest <"$here/../kernel/address" && [ -n "$token" ] && kill -0 "$pid" &&
    connect && trap '' PIPE && $send "$hello" >&3 && has_read=1 && {
    read_payload
    [ ${#payload} -lt $max_payload ] && await_proof &&
      $send "hook $token $1 $event ${#payload} $payload" >&3 && await_answer
  }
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
  for file in ${place#* }; do
    [ -f "$file" ] && { [ -z "$found" ] || [ "$file" -nt "$found" ]; } && found=$file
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
# Of a payload that is too large, the rest is still unread.
replay() { printf %s "$payload"; [ ${#payload} -lt $max_payload ] || command -p cat; }
if [ -n "$has_read" ]; then replay | "$@" 3>&-; else "$@" 3>&-; fi
exit
