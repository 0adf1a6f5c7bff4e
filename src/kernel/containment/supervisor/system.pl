# What the supervisor needs of Linux. See seccomp_unotify(2) for the whole scheme, and for its one trap: a process can
# change its memory after it was read, so a call that is let go on must be one that the mounts make safe anyway.
use strict;

our (%number, $listener);
our %ERROR = (EPERM => 1, ESRCH => 3, EBADF => 9, EACCES => 13, EFAULT => 14, EROFS => 30, ENOSYS => 38);
our ($HERE, $PATH_ONLY, $CLOSE_ON_EXEC) = (-100, 0x200000, 0x80000);
my ($RECEIVE, $SEND, $ADD_DESCRIPTOR, $SET_FLAGS) = (0xc0502100, 0xc0182101, 0x40182103, 0x40082104);

# A string is passed as a pointer, and a number as itself. Buffers are filled in place.
sub sys { my $name = shift; syscall $number{$name}, @_ }

sub close_descriptor { sys('close', $_[0] + 0) }

sub keep_across_exec { my $SET_DESCRIPTOR_FLAGS = 2; fcntl $_[0], $SET_DESCRIPTOR_FLAGS, 0 }

sub adopt_orphans { my $CHILD_SUBREAPER = 36; sys('prctl', $CHILD_SUBREAPER, 1, 0, 0, 0) }

sub file_text {
    open my $file, '<:raw', $_[0] or return '';
    local $/;
    return scalar <$file>;
}

sub status_field { (file_text("/proc/$_[0]/status") =~ /^$_[1]:\s*(\S+)/m)[0] }

sub program_name { file_text("/proc/" . status_field($_[0], "Tgid") . "/comm") =~ s/\n//r }

my $inherited_mask = "\0" x 8;

# Returns a descriptor from which these signals are read, in place of being delivered.
sub take_signals {
    my ($BLOCK, $bits) = (0, 0);
    $bits |= 1 << ($_ - 1) for @_;
    my $mask = pack 'Q', $bits;
    sys('rt_sigprocmask', $BLOCK, $mask, $inherited_mask, 8);
    return sys('signalfd4', -1, $mask, 8, $CLOSE_ON_EXEC);
}

sub restore_signals { my $SET = 2; sys('rt_sigprocmask', $SET, $inherited_mask, 0, 8) }

sub next_signal {
    my $record = "\0" x 128;
    sys('read', $_[0], $record, 128);
    return unpack 'L', $record;
}

my ($READABLE, $HUNG_UP) = (1, 16);

sub poll {
    my ($timeout, @descriptors) = @_;
    my $list = pack '(i s s)*', map { ($_, $READABLE, 0) } @descriptors;
    sys('ppoll', $list, scalar @descriptors, $timeout, 0, 8);
    return unpack '(x6 s)*', $list;
}

sub wait_for_input { poll(0, @_) }

sub poll_now { poll(pack('q q', 0, 0), @_) }

sub is_readable { $_[0] & $READABLE }

# A listener does when the last process of its sandbox has gone.
sub has_hung_up { $_[0] & $HUNG_UP }

# Lets go of the terminal and of the caller's pipes, whose end the caller waits for.
sub detach {
    sys('setsid');
    $0 = 'vanta-sandbox';
    chdir '/';
    open STDIN,  '<', '/dev/null';
    open STDOUT, '>', '/dev/null';
    open STDERR, '>', '/dev/null';
}

# A copy of another process's descriptor, or -1.
sub copy_descriptor {
    my ($thread, $descriptor) = @_;
    my $process = sys('pidfd_open', $thread + 0, 0);
    $process = sys('pidfd_open', status_field($thread, 'Tgid') + 0, 0) if $process < 0;
    return -1 if $process < 0;
    my $copy = sys('pidfd_getfd', $process, $descriptor + 0, 0);
    { local $!; close_descriptor($process) }
    return $copy;
}

sub socket_pair {
    my ($UNIX, $STREAM) = (1, 1);
    socketpair my $one, my $other, $UNIX, $STREAM, 0 or die "no socket pair: $!\n";
    binmode $_ for $one, $other;
    return ($one, $other);
}

# The other end sends a descriptor's number (or -1 and an error) and its own process id, and waits until it is taken.
sub receive_descriptor {
    my ($line) = @_;
    recv $line, my $offer, 12, 0;
    my ($offered, $error, $pid) = unpack 'i i i', $offer;
    $! = $error;
    my $copy = !$pid || $offered < 0 ? -1 : copy_descriptor($pid, $offered);
    send $line, 1, 0 if $copy >= 0;
    return ($copy, $pid);
}

sub wake_on_same_processor { sys('ioctl', $listener, $SET_FLAGS, 1) }

sub receive_call {
    my $record = "\0" x 80;
    return if sys('ioctl', $listener, $RECEIVE, $record) < 0;
    my ($id, $pid, $number, @arguments) = unpack 'a8 L x4 l x12 q6', $record;
    return { id => $id, pid => $pid, number => $number, arguments => \@arguments };
}

# An argument that is an `int` may have anything in the upper half of its register.
sub int_of { unpack 'l', pack 'l', $_[0] }

sub respond {
    my ($call, $value, $error, $flags) = @_;
    my $record = pack 'a8 q l L', $call->{id}, $value, -$error, $flags;
    sys('ioctl', $listener, $SEND, $record);
}

sub go_on   { respond($_[0], 0,     0,     1) }
sub succeed { respond($_[0], $_[1], 0,     0) }
sub fail    { respond($_[0], 0,     $_[1], 0) }

# Answers with what a system call of the supervisor's own has just returned.
sub pass_result { $_[1] < 0 ? fail($_[0], $! + 0) : succeed(@_) }

# Answers with a descriptor, which becomes the caller's.
sub give_descriptor {
    my ($call, $descriptor, $flags) = @_;
    my $record = pack 'a8 L L L L', $call->{id}, 0, $descriptor, 0, $flags;
    my $given = sys('ioctl', $listener, $ADD_DESCRIPTOR, $record);
    { local $!; close_descriptor($descriptor) }
    pass_result($call, $given);
}

# Up to `$length` bytes of the caller's memory: fewer where that ends.
sub read_memory {
    my ($call, $address, $length) = @_;
    my $bytes = "\0" x $length;
    my ($into, $from) = (pack('P Q', $bytes, $length), pack('q Q', $address, $length));
    my $count = sys('process_vm_readv', $call->{pid}, $into, 1, $from, 1, 0);
    return $count < 0 ? undef : substr $bytes, 0, $count;
}

# A path by which the supervisor reaches what the caller names, through the caller's own mounts.
sub path_of_caller {
    my ($call, $folder, $path) = @_;
    my $process = "/proc/$call->{pid}";
    return "$process/$1" if $path =~ m{^/proc/(?:thread-)?self/(.*)}s;
    return "$process/root$path" if $path =~ m{^/};
    return $folder == $HERE ? "$process/cwd/$path" : "$process/fd/$folder/$path";
}

# Opens a path only to hold on to what is there, and returns the descriptor and the real path.
sub pin {
    my $descriptor = sys('openat', $HERE, "$_[0]", $PATH_ONLY | $CLOSE_ON_EXEC, 0);
    return $descriptor < 0 ? () : ($descriptor, readlink "/proc/self/fd/$descriptor");
}

# The Unix sockets that the sandbox's own processes listen on.
our %own_socket;

sub socket_id { join ':', (stat $_[0])[ 0, 1, 9 ] }

sub is_own_socket { $own_socket{ socket_id($_[0]) } }

1;
