# Runs one command in bubblewrap, and stays beside it to answer the system calls that a mount cannot decide.
# Usage: perl -t supervise.pl SOCKET BUBBLEWRAP TICKET PROGRAM ARGS...
#
# This is Perl because it needs seccomp, which Node cannot reach, and must start in a millisecond with no compiler at
# hand. It is mechanism only: Vanta's kernel, at SOCKET, says what is open. With -t, Perl ignores PERL5LIB and PERL5OPT.
use strict;

our ($folder, $socket_path, $bubblewrap, %plan, %number, $listener, $shell, $network);
$SIG{__WARN__} = sub { };
$SIG{__DIE__} = sub { print STDERR "vanta: the sandbox failed: @_"; exit 125 };
delete $ENV{PERL_BADLANG};
($folder) = $0 =~ m{(.*)/};
($socket_path, $bubblewrap, my $ticket, my @command) = @ARGV;

require "$folder/kernel.pl";
%plan = ask_for_plan($ticket, $command[-1]);
die "$plan{error}[0]\n" if $plan{error};
run(@command) if !$plan{mounts};
%number = @{ $plan{numbers} };
require "$folder/system.pl";

my ($HUP, $INT, $QUIT, $TERM, $CHLD) = (1, 2, 3, 15, 17);
my $signals = take_signals($HUP, $INT, $QUIT, $TERM, $CHLD);
# Ctrl-C kills bubblewrap at once. The command then becomes this process's child, and has time to tidy up.
adopt_orphans();

pipe my $status, my $status_for_child or die "no pipe: $!\n";
(my $monitor, $listener) = descriptor_from_child(\&install_filter, \&start_bubblewrap);
die "system calls cannot be supervised: $!\n" if $listener < 0;
close $status_for_child;
require "$folder/$_.pl" for qw(files network signals steps);
wake_on_same_processor();

my %handler = map { $number{$_} => main->can("on_$_") } keys %number;
my ($code, $reported);
serve() until defined $code;
my ($message) = ask('ended', $code);
print STDERR $message;
exit $code if is_deserted();

# What the command left in the background lives on, so someone must stay to answer it.
exit $code if fork;
detach();
serve() until is_deserted();
exit;

sub install_filter { filter_system_calls(pack 'H*', $plan{filter}[0]) }

sub start_bubblewrap {
    keep_across_exec($status_for_child);
    set_variables(@{ $plan{variables} });
    $command[-1] = $plan{preamble}[0] . $command[-1];
    run($bubblewrap, '--json-status-fd', fileno $status_for_child, @{ $plan{mounts} }, '--', @command);
}

sub run {
    exec { $_[0] } @_;
    print STDERR "vanta: cannot run $_[0]: $!\n";
    exit 127;
}

sub serve {
    my ($has_status, $has_call, $has_signal, $has_query) =
      wait_for_input($status ? fileno $status : -1, $listener, $signals, name_server());
    read_status() if $has_status;
    answer_call() if $has_call;
    answer_query() if $has_query;
    return if !$has_signal;
    my $signal = next_signal($signals);
    if    ($signal == $CHLD)                   { reap() }
    elsif (defined $code)                      { exit if $signal == $TERM }
    elsif ($signal == $TERM || $signal == $HUP) { kill $signal, $shell || $monitor }
}

sub answer_call {
    my $call = receive_call() or return;
    $handler{ $call->{number} }->($call, @{ $call->{arguments} });
}

# Bubblewrap names the command's process and network, and gives an exit code only if the command did start.
sub read_status {
    return undef $status if !sysread $status, $reported, 4096, length $reported;
    ($shell) = $reported =~ /"child-pid": (\d+)/;
    ($network) = $reported =~ /"net-namespace": (\d+)/;
}

sub reap {
    my $NO_HANG = 1;
    while ((my $pid = waitpid -1, $NO_HANG) > 0) {
        my $signal = $? & 127;
        my $ending = $signal ? 128 + $signal : $? >> 8;
        if ($pid == $monitor) {
            read_status() while $status && (wait_for_input_now(fileno $status))[0];
            if    (!$signal)                    { $code = $reported =~ /"exit-code"/ ? $ending : 125 }
            elsif (!$shell || !kill 0, $shell) { $code //= $ending }
        }
        elsif ($pid == $shell) { $code //= $ending }
        else                   { step_ended($pid, $ending) }
    }
}
