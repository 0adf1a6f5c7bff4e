# The first program in the sandbox. It puts itself under the seccomp filter, hands the filter's listener to the
# supervisor, and becomes the command. It loads nothing, as every command waits for it.
# Usage: perl -tC0 enter.pl DESCRIPTOR SECCOMP_CALL FILTER PROGRAM ARGS...
## no critic (RequireUseStrict)
$SIG{__WARN__} = sub { };
delete $ENV{PERL_BADLANG};
my ($descriptor, $seccomp, $filter, @command) = @ARGV;
my ($SET_FILTER, $NEW_LISTENER, $WAIT_KILLABLE) = (1, 8, 32);

open my $supervisor, '+<&=', $descriptor or exit 125;
binmode $supervisor;
my $program = pack 'H*', $filter;
my $header = pack 'S x6 P', length($program) / 8, $program;
my $listener = syscall $seccomp, $SET_FILTER, $NEW_LISTENER | $WAIT_KILLABLE, $header;
# Before Linux 5.19 a signal can interrupt a call that is being answered.
$listener = syscall $seccomp, $SET_FILTER, $NEW_LISTENER, $header if $listener < 0;
send $supervisor, pack('i i i', $listener, $! + 0, $$), 0;
recv $supervisor, my $taken, 1, 0;
exit 125 if !$taken;
close $supervisor;

exec { $command[0] } @command;
print STDERR "vanta: cannot run $command[0]: $!\n";
exit 127;
