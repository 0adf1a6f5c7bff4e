# Process ids are the machine's own, so that a later command can end a server by its id. A signal from inside
# reaches only what runs in a sandbox.
use strict;

our (%plan, %ERROR);

sub on_kill              { int_of($_[1]) > 0 ? signal_process(@_[ 0, 1 ]) : signal_group(@_[ 0 .. 2 ]) }
sub on_tkill             { signal_process(@_[ 0, 1 ]) }
sub on_tgkill            { signal_process(@_[ 0, 1 ]) }
sub on_rt_sigqueueinfo   { signal_process(@_[ 0, 1 ]) }
sub on_rt_tgsigqueueinfo { signal_process(@_[ 0, 1 ]) }

# F_SETOWN, which names who gets a descriptor's SIGIO.
sub on_fcntl { int_of($_[3]) ? signal_process($_[0], abs int_of($_[3])) : go_on($_[0]) }

sub on_pidfd_send_signal {
    my ($call, $descriptor) = @_;
    my ($pid) = file_text("/proc/$call->{pid}/fdinfo/" . int_of($descriptor)) =~ /^Pid:\s*(-?\d+)/m;
    $pid ? signal_process($call, $pid) : fail($call, $ERROR{EBADF});
}

# A browser's own sandbox changes its root, so the mark may show only on an ancestor.
sub is_contained {
    for (my $pid = $_[0]; $pid > 1; $pid = status_field($pid, 'PPid')) {
        return 1 if -l "/proc/$pid/root$plan{mark}[0]";
    }
    return 0;
}

sub has_own_process_ids { readlink("/proc/$_[0]{pid}/ns/pid") ne readlink("/proc/self/ns/pid") }

sub signal_process {
    my ($call, $pid) = ($_[0], int_of($_[1]));
    return go_on($call) if is_contained($pid) || has_own_process_ids($call);
    my $state = status_field($pid, 'State') // return fail($call, $ERROR{ESRCH});
    return go_on($call) if $state eq 'Z';
    notify('refused', 'signal', program_name($pid), program_name($call->{pid}));
    fail($call, $ERROR{EPERM});
}

# The command's own group also holds the supervisor, and may hold whoever started that.
sub signal_group {
    my ($call, $group, $signal) = ($_[0], -int_of($_[1]), int_of($_[2]));
    return go_on($call) if $group && has_own_process_ids($call);
    return fail($call, $ERROR{EPERM}) if $group == 1;
    $group ||= getpgrp $call->{pid};
    opendir my $processes, '/proc';
    my @members = grep { /^\d+$/ && getpgrp($_) == $group } readdir $processes;
    my @contained = grep { is_contained($_) } @members;
    kill $signal, @contained;
    @contained ? succeed($call, 0) : fail($call, $ERROR{ @members ? 'EPERM' : 'ESRCH' });
}

1;
