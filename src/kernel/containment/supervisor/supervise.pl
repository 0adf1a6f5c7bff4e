# Runs one command in bubblewrap, and stays beside it to answer the system calls that a mount cannot decide.
# Usage: perl -tC0 supervise.pl SOCKET BUBBLEWRAP TICKET PROGRAM ARGS...
#
# This is Perl because it needs seccomp, which Node cannot reach, and must start in a millisecond with no compiler at
# hand. It is mechanism only: Vanta's kernel, at SOCKET, says what is open. With -tC0, Perl ignores the variables that would
# load code or recode text, which a repository can set.
use strict;

our ($folder, $socket_path, $bubblewrap, %plan, %number, $listener, $network, $name_server);
$SIG{__WARN__} = sub { };
$SIG{__DIE__} = sub { print STDERR "vanta: the sandbox failed: @_"; exit 125 };
delete $ENV{PERL_BADLANG};
($folder) = $0 =~ m{(.*)/};
($socket_path, $bubblewrap, my $ticket, my @command) = @ARGV;

require "$folder/kernel.pl";
present_ticket($ticket, $command[-1]);
require "$folder/system.pl";
%plan = receive_plan();
die "$plan{error}[0]\n" if $plan{error};
if (!$plan{mounts}) {
    set_variables(@{ $plan{variables} });
    run(@command);
}
%number = @{ $plan{numbers} };

my ($HUP, $INT, $QUIT, $TERM, $CHLD) = (1, 2, 3, 15, 17);
my $signals = take_signals($HUP, $INT, $QUIT, $TERM, $CHLD);
# Ctrl-C kills bubblewrap at once. The command then becomes this process's child, and has time to tidy up.
adopt_orphans();

my ($masks_output) = @{ $plan{masksOutput} };
require "$folder/output.pl" and open_output() if $masks_output;

my ($line, $child_line) = socket_pair();
my $monitor = fork // die "no process: $!\n";
start_bubblewrap() if !$monitor;
close $child_line;
hand_over_output() if $masks_output;
require "$folder/files.pl";
my %name_of = reverse %number;

($listener, my $shell) = receive_descriptor($line);
# Bubblewrap has said why.
finish_output() if !$shell && $masks_output;
exit 125 if !$shell;
die "system calls cannot be supervised: $!\n" if $listener < 0;
$network = readlink "/proc/$shell/ns/net";
close $line;
wake_on_same_processor();

my ($code, $is_deserted);
serve() until defined $code;
finish_output() if $masks_output;
print STDERR ask('ended', $code) if has_reported() || $plan{needsTidying}[0];
exit $code if $is_deserted || has_hung_up(poll_now($listener));

# What the command left in the background lives on, so someone must stay to answer it.
exit $code if fork;
detach();
serve() until $is_deserted;
exit;

sub start_bubblewrap {
    restore_signals();
    redirect_output() if $masks_output;
    keep_across_exec($child_line);
    set_variables(@{ $plan{variables} }, 'PERL_BADLANG=0');
    $command[-1] = $plan{preamble}[0] . $command[-1];
    my @entry = ($^X, '-tC0', "$folder/enter.pl", fileno $child_line, $number{seccomp}, $plan{filter}[0]);
    run($bubblewrap, @{ $plan{mounts} }, '--', @entry, @command);
}

sub run {
    exec { $_[0] } @_;
    print STDERR "vanta: cannot run $_[0]: $!\n";
    exit 127;
}

sub serve {
    my @sources = ($is_deserted ? -1 : $listener, $signals, $name_server ? fileno $name_server : -1);
    my ($has_call, $has_signal, $has_query, $has_output) = wait_for_input(@sources, $masks_output ? output_descriptor() : ());
    $is_deserted ||= has_hung_up($has_call);
    if (is_readable($has_call) and my $call = receive_call()) {
        handler_of($name_of{ $call->{number} })->($call, @{ $call->{arguments} });
    }
    answer_query() if $has_query;
    relay_output() if $has_output;
    return if !$has_signal;
    my $signal = next_signal($signals);
    if    ($signal == $CHLD)                    { reap() }
    elsif (defined $code)                       { exit if $signal == $TERM }
    elsif ($signal == $TERM || $signal == $HUP) { kill $signal, $shell }
}

# Most commands need few of these files, and each takes time to compile.
sub handler_of {
    my ($handler, @files) = ("on_$_[0]", qw(network signals steps));
    require "$folder/" . shift(@files) . '.pl' until main->can($handler);
    return main->can($handler);
}

sub reap {
    my $NO_HANG = 1;
    while ((my $pid = waitpid -1, $NO_HANG) > 0) {
        my $signal = $? & 127;
        my $ending = $signal ? 128 + $signal : $? >> 8;
        my $is_commands = $pid == $shell || $pid == $monitor && !($signal && kill 0, $shell);
        if    ($is_commands)        { $code //= $ending }
        elsif (defined &step_ended) { step_ended($pid, $ending) }
    }
}
