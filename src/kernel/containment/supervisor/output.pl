# Passes a command's output through the kernel, which masks the secrets in it. This is for a host that shows its model
# the output of a command that is still running, and calls no hook for that.
use strict;

my ($CHUNK, $FULL_BUFFER, $MAX_LAST_CHUNKS) = (65536, 1000, 32);
my ($from_command, $to_supervisor);
my $held = '';

sub open_output {
    if (-t STDOUT) { open_terminal() }    ## no critic (ProhibitInteractiveTest)
    else           { pipe $from_command, $to_supervisor or die "no pipe: $!\n" }
    binmode $_ for $from_command, \*STDOUT;
}

# Programs buffer their output, and drop their colours, unless it goes to a terminal.
sub open_terminal {
    my ($GET_MODES, $SET_MODES, $GET_SIZE, $SET_SIZE) = (0x5401, 0x5402, 0x5413, 0x5414);
    my ($UNLOCK, $GET_PEER, $READ_WRITE_ONLY, $PROCESSES_OUTPUT) = (0x40045431, 0x5441, 0x102, 1);
    sysopen $from_command, '/dev/ptmx', $READ_WRITE_ONLY or die "no terminal: $!\n";
    my ($unlocked, $modes, $size) = map { "\0" x $_ } 4, 64, 8;
    ioctl $from_command, $UNLOCK, $unlocked;
    open $to_supervisor, '+<&=', sys('ioctl', fileno $from_command, $GET_PEER, $READ_WRITE_ONLY) or die "no terminal: $!\n";
    ioctl STDOUT, $GET_SIZE, $size and ioctl $to_supervisor, $SET_SIZE, $size;
    # The real terminal adds the carriage returns.
    ioctl STDOUT, $GET_MODES, $modes;
    substr $modes, 4, 4, pack 'L', unpack('x4 L', $modes) & ~$PROCESSES_OUTPUT;
    ioctl $to_supervisor, $SET_MODES, $modes;
}

sub redirect_output { sys('dup3', fileno $to_supervisor, $_, 0) for 1, 2 }

sub hand_over_output { close $to_supervisor }

sub output_descriptor { $from_command ? fileno $from_command : -1 }

sub relay_output {
    my $text = $held;
    my $count = sysread $from_command, $text, $CHUNK, length $text;
    undef $from_command if !$count;
    # A program's buffer can fill in the middle of a secret, so the last word then waits for its end.
    ($held) = $count >= $FULL_BUFFER ? reverse(substr $text, -$FULL_BUFFER) =~ /^(\S*)/a : '';
    $held = reverse $held;
    show(substr $text, 0, length($text) - length $held);
}

# What the command has left in the background may go on writing for ever.
sub finish_output {
    for (1 .. $MAX_LAST_CHUNKS) { (poll_now(output_descriptor()))[0] ? relay_output() : last }
    show($held);
    $held = '';
}

sub show {
    my ($text) = @_;
    return if !length $text;
    my ($masked) = ask('output', unpack 'H*', $text);
    $text = pack 'H*', $masked if $masked;
    local $SIG{PIPE} = 'IGNORE';
    while (length $text) { substr $text, 0, syswrite(STDOUT, $text) || length $text, '' }
}

1;
