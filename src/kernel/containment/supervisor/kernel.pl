# The line to Vanta's kernel. A message is its length, and then its fields, each ended by a zero byte.
use strict;

our $socket_path;
my ($kernel, $messages);

sub has_reported { $messages > 1 }

sub notify {
    $messages++;
    my $message = pack 'N/a', join '', map { "$_\0" } @_;
    my $NO_SIGPIPE = 0x4000;
    while ($kernel && length $message) {
        my $sent = send $kernel, $message, $NO_SIGPIPE;
        $sent ? substr($message, 0, $sent, '') : undef $kernel;
    }
}

# The answer's fields; none when the kernel has gone.
sub receive { take(unpack 'N', take(4)) =~ /([^\0]*)\0/g }

sub ask {
    notify(@_);
    return receive();
}

sub take {
    my ($length, $bytes) = (@_, '');
    while ($kernel && length $bytes < $length) {
        sysread $kernel, $bytes, $length - length $bytes, length $bytes or undef $kernel;
    }
    return $kernel ? $bytes : '';
}

sub connect_to_kernel {
    my ($UNIX, $STREAM) = (1, 1);
    # By way of its folder, as the address of a socket holds only 108 bytes.
    my ($parent, $name) = $socket_path =~ m{(.*)/(.*)}s;
    opendir(my $place, $parent);
    socket $kernel, $UNIX, $STREAM, 0;
    binmode $kernel;
    connect $kernel, pack 'S Z*', $UNIX, '/proc/self/fd/' . fileno($place) . "/$name" or undef $kernel;
}

sub present_ticket {
    my ($ticket, $script) = @_;
    connect_to_kernel();
    notify('start', $ticket, readlink('/proc/self/cwd'), $script, map { "$_=$ENV{$_}" } keys %ENV);
}

# Lists by their names. With no `mounts` among them, the command is not one to be contained.
sub receive_plan {
    my @fields = receive();
    return (error => ["Vanta's kernel did not answer, so the command was not run; try it again"]) if !@fields;
    my %lists;
    while (my ($list, $count) = splice @fields, 0, 2) { $lists{$list} = [ splice @fields, 0, $count ] }
    return %lists;
}

# Each is NAME=VALUE, or a NAME to be unset.
sub set_variables {
    for (@_) { /^([^=]*)=(.*)/s ? ($ENV{$1} = $2) : delete $ENV{$_} }
}

1;
