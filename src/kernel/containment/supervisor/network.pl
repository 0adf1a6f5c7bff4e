# The sandbox has a network of its own, with nothing in it. Its TCP sockets alone are made out here, so that its
# servers are the machine's own, and they are connected out here too: to the address that was checked, and no other.
use strict;

our (%plan, %ERROR, %own_socket, $HERE, $CLOSE_ON_EXEC, $network, $name_server);
my ($UNIX, $INET, $INET6, $STREAM, $DATAGRAM, $TCP) = (1, 2, 10, 1, 2, 6);
my ($SOCKET_LEVEL, $TYPE, $DOMAIN, $BIND_TO_DEVICE) = (1, 3, 39, 25);
my (%is_open, $has_tried_name_server);

sub option_of {
    my ($socket, $option) = @_;
    my ($value, $length) = (pack('i', -1), pack('i', 4));
    sys('getsockopt', $socket, $SOCKET_LEVEL, $option, $value, $length);
    return unpack 'i', $value;
}

sub on_socket {
    my ($call, $domain, $type, $protocol) = ($_[0], map { int_of($_) } @_[ 1 .. 3 ]);
    my ($kind, $NO_SUCH_PROTOCOL) = ($type & 15, 93);
    # A command that has made a network of its own keeps to that.
    return go_on($call) if readlink("/proc/$call->{pid}/ns/net") ne $network;
    start_name_server($call->{pid}) if $kind == $DATAGRAM && !$has_tried_name_server++;
    return go_on($call) if $kind != $STREAM;
    # Programs that try Multipath TCP fall back to the plain kind.
    return fail($call, $NO_SUCH_PROTOCOL) if $protocol && $protocol != $TCP;
    my $socket = sys('socket', $domain, $type | $CLOSE_ON_EXEC, $protocol);
    $socket < 0 ? fail($call, $! + 0) : give_descriptor($call, $socket, $type & $CLOSE_ON_EXEC);
}

sub with_socket {
    my ($call, $descriptor, $work) = @_;
    my $socket = copy_descriptor($call->{pid}, int_of($descriptor));
    return fail($call, $! + 0) if $socket < 0;
    $work->($socket, option_of($socket, $DOMAIN));
    close_descriptor($socket);
}

sub on_listen {
    my ($call, $descriptor, $backlog) = @_;
    with_socket($call, $descriptor, sub {
        my ($socket, $domain) = @_;
        if ($domain == $UNIX) { note_own_socket($socket) }
        # A server on every address would be a way for other hosts to come in.
        else { sys('setsockopt', $socket, $SOCKET_LEVEL, $BIND_TO_DEVICE, my $device = 'lo', 2) }
        pass_result($call, sys('listen', $socket, int_of($backlog)));
    });
}

sub note_own_socket {
    my $OPEN_ITS_FILE = 0x89e0;
    my $file = sys('ioctl', $_[0], $OPEN_ITS_FILE, 0);
    return if $file < 0;
    my $id = socket_id("/proc/self/fd/$file");
    close_descriptor($file);
    $own_socket{$id} = 1;
    notify('listens', $id);
}

sub on_connect {
    my ($call, $descriptor, $pointer, $length) = @_;
    $length = int_of($length);
    my $address = $length >= 2 && $length <= 128 && read_memory($call, $pointer, $length);
    return fail($call, $ERROR{EFAULT}) if length $address != $length;
    with_socket($call, $descriptor, sub {
        my ($socket, $domain) = @_;
        my ($family, $path) = unpack 'S Z*', $address;
        return connect_to_file($call, $socket, $path) if $domain == $UNIX && $family == $UNIX && length $path;
        my $is_tcp = ($domain == $INET || $domain == $INET6) && option_of($socket, $TYPE) == $STREAM;
        return fail($call, $ERROR{EACCES}) if $is_tcp && $family && !may_connect($call, $family, $address);
        connect_for($call, $socket, $address);
    });
}

sub may_connect {
    my ($call, $family, $address) = @_;
    my ($port, $host) = unpack $family == $INET ? 'x2 n a4' : 'x2 n x4 a16', $address;
    $host =~ s/^\0{10}\xff\xff(?=.{4}\z)//s;
    my $text = length $host == 4 ? join('.', unpack 'C4', $host) : join ':', unpack '(H4)8', $host;
    return $is_open{"$text $port"} ||= do {
        my ($answer) = ask('connect', $text, $port, program_name($call->{pid}));
        # A server in the background outlives a kernel that is upgraded, and keeps its database.
        $answer // ($text =~ /^127\.|^[0:]+1$/ && !grep { $_ == $port } @{ $plan{closedPorts} });
    };
}

sub connect_to_file {
    my ($call, $socket, $path) = @_;
    my ($file, $real) = pin(path_of_caller($call, $HERE, $path)) or return fail($call, $! + 0);
    my $pinned = "/proc/self/fd/$file";
    my $is_open = !-S $pinned || is_own_socket($pinned)
      || (ask('socket', $real, socket_id($pinned), program_name($call->{pid})))[0];
    $is_open ? connect_for($call, $socket, pack 'S Z*', $UNIX, $pinned) : fail($call, $ERROR{EACCES});
    close_descriptor($file);
}

# A connection that may take long is made by a child, so that the sandbox's other calls are answered meanwhile.
sub connect_for {
    my ($call, $socket, $address) = @_;
    my ($GET_FLAGS, $NON_BLOCKING) = (3, 0x800);
    my $may_wait = option_of($socket, $TYPE) != $DATAGRAM && !(sys('fcntl', $socket, $GET_FLAGS, 0) & $NON_BLOCKING);
    my $child = $may_wait ? fork : undef;
    return if $child;
    detach() if defined $child;
    my $result = sys('connect', $socket, $address, length $address);
    { local $!; close_descriptor($socket) if defined $child }
    pass_result($call, $result);
    exit if defined $child;
}

# The sandbox's resolv.conf names this socket, and the kernel answers what arrives at it.
sub start_name_server {
    my ($pid) = @_;
    my ($line, $child_line) = socket_pair();
    my $child = fork // return;
    if (!$child) {
        close $line;
        send $child_line, pack('i i i', bind_in_network_of($pid), 0, $$), 0;
        recv $child_line, my $taken, 1, 0;
        exit;
    }
    close $child_line;
    my ($socket) = receive_descriptor($line);
    open $name_server, '+<&=', $socket and binmode $name_server if $socket >= 0;
}

sub bind_in_network_of {
    my $OWNING_USER_NAMESPACE = 0xb701;
    open my $namespace, '<', "/proc/$_[0]/ns/net" or return -1;
    sys('setns', sys('ioctl', fileno $namespace, $OWNING_USER_NAMESPACE, 0), 0);
    return -1 if sys('setns', fileno $namespace, 0) < 0;
    my $socket = sys('socket', $INET, $DATAGRAM, 0);
    my $address = pack 'S n C4 x8', $INET, 53, 127, 0, 0, 1;
    return sys('bind', $socket, $address, 16) < 0 ? -1 : $socket;
}

sub answer_query {
    my $DO_NOT_WAIT = 0x40;
    my $sender = recv $name_server, my $query, 512, $DO_NOT_WAIT or return;
    my ($answer) = ask('resolve', unpack 'H*', $query);
    send $name_server, pack('H*', $answer), $DO_NOT_WAIT, $sender if $answer;
}

1;
