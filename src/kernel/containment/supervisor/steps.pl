# In `git pull && npm test`, git must have the keys and the tests must not. So a stand-in for git asks for its step by
# a system call that Linux does not have, and if the kernel knows that very step, it is run out here.
use strict;

our (%ERROR, $folder, $socket_path, $bubblewrap);
my %waiting;

sub on_step {
    my ($call) = @_;
    my $process = "/proc/$call->{pid}";
    my @words = file_text("$process/cmdline") =~ /([^\0]*)\0/g;
    my @variables = file_text("$process/environ") =~ /([^\0]*)\0/g;
    # The stand-in's own words end at the first `--`.
    1 while @words && shift @words ne '--';
    my $cwd = readlink "$process/cwd";
    my ($program, $ticket, @changes) = ask('step', $cwd, scalar @words, @words, @variables);
    return fail($call, $ERROR{ENOSYS}) if !$program;

    my @streams = map { copy_descriptor($call->{pid}, $_) } 0 .. 2;
    my $child = fork;
    if (defined $child && !$child) {
        sys('dup3', $streams[$_], $_, 0) for 0 .. 2;
        chdir $cwd or die "cannot enter $cwd: $!\n";
        restore_signals();
        set_variables(@changes);
        $words[0] = $program;
        run(@words) if !$ticket;
        $ENV{PERL_BADLANG} = 0;
        run($^X, '-tC0', "$folder/supervise.pl", $socket_path, $bubblewrap, $ticket, @words);
    }
    close_descriptor($_) for @streams;
    $child ? ($waiting{$child} = $call) : fail($call, $ERROR{ENOSYS});
}

sub step_ended {
    my ($pid, $code) = @_;
    my $call = delete $waiting{$pid} or return;
    succeed($call, $code);
}

1;
