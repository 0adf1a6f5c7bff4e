# Changes to files. The mounts refuse those outside, and are only watched here, so that a refusal can be explained.
# What a mount cannot do is done here: to keep a name from being created, and a repository from losing what it has.
use strict;

our (%plan, %ERROR, $HERE);
my ($APPEND, $MAX_PATH, $MAX_REPORTS) = (0x400, 4096, 200);

my %guarded = map { lc $_ => 1 } @{ $plan{guarded} };
my %guarded_in;
m{(.*)/(.*)}s and push @{ $guarded_in{$1} }, $2 for keys %guarded;
my %suspect_name = map { m{([^/]*)$} => 1 } keys %guarded, keys %guarded_in;
my ($repository) = @{ $plan{repository} };
my %reported;

sub on_open      { change($_[0], written($_[2]), $HERE, $_[1]) }
sub on_openat    { change($_[0], written($_[3]), @_[ 1, 2 ]) }
sub on_creat     { change($_[0], 'write',  $HERE, $_[1]) }
sub on_truncate  { change($_[0], 'write',  $HERE, $_[1]) }
sub on_mkdir     { change($_[0], 'create', $HERE, $_[1]) }
sub on_mkdirat   { change($_[0], 'create', @_[ 1, 2 ]) }
sub on_mknod     { change($_[0], 'create', $HERE, $_[1]) }
sub on_mknodat   { change($_[0], 'create', @_[ 1, 2 ]) }
sub on_symlink   { change($_[0], 'alias',  $HERE, $_[2]) }
sub on_symlinkat { change($_[0], 'alias',  @_[ 2, 3 ]) }
sub on_rmdir     { change($_[0], 'remove', $HERE, $_[1]) }
sub on_unlink    { change($_[0], 'remove', $HERE, $_[1]) }
sub on_unlinkat  { change($_[0], 'remove', @_[ 1, 2 ]) }
sub on_rename    { move($_[0], 'remove', $HERE, $_[1], $HERE, $_[2]) }
sub on_renameat  { move($_[0], 'remove', @_[ 1 .. 4 ]) }
sub on_renameat2 { move($_[0], 'remove', @_[ 1 .. 4 ]) }
sub on_link      { move($_[0], 'link', $HERE, $_[1], $HERE, $_[2]) }
sub on_linkat    { move($_[0], 'link', @_[ 1 .. 4 ]) }

sub on_openat2 {
    my ($call, $folder, $path, $options) = @_;
    my ($flags, $WRITES) = (unpack('Q', read_memory($call, $options, 8)), 0x243);
    $flags & $WRITES ? change($call, written($flags), $folder, $path) : go_on($call);
}

sub written { ($_[0] & ($APPEND | 0x200)) == $APPEND ? 'append' : 'write' }

sub change {
    my ($call, $how, @where) = @_;
    my $path = named_path($call, @where) // return fail($call, $ERROR{EFAULT});
    $path = followed($call, $path) if $how eq 'write' || $how eq 'append';
    is_refused($call, $how, $path) ? fail($call, $ERROR{EROFS}) : go_on($call);
}

sub move {
    my ($call, $how, @where) = @_;
    my $from = named_path($call, @where[ 0, 1 ]) // return fail($call, $ERROR{EFAULT});
    my $to   = named_path($call, @where[ 2, 3 ]) // return fail($call, $ERROR{EFAULT});
    # Another's socket must not get the name of one that is open.
    return fail($call, $ERROR{EACCES}) if lstat $from and -S _ and !is_own_socket($from);
    my $is_refused = is_refused($call, $how, $from) || is_refused($call, 'replace', $to, $from);
    $is_refused ? fail($call, $ERROR{EROFS}) : go_on($call);
}

sub named_path {
    my ($call, $folder, $address) = @_;
    my $bytes = read_memory($call, $address, $MAX_PATH) // return;
    return path_of_caller($call, int_of($folder), unpack 'Z*', $bytes) =~ s{(?<=[^/])/+$}{}r;
}

sub followed {
    my ($call, $path) = @_;
    for (1 .. 40) {
        my $target = readlink($path) // last;
        $path = $target =~ m{^/} ? path_of_caller($call, $HERE, $target) : $path =~ s{[^/]*$}{$target}r;
    }
    return $path;
}

sub real_path {
    my ($parent, $name) = $_[0] =~ m{(.*)/(.*)}s;
    my ($descriptor, $real) = pin($parent) or return '';
    close_descriptor($descriptor);
    return $real eq '/' ? "/$name" : "$real/$name";
}

# Reports what the mounts are about to refuse. True for what they would let happen, and must not.
sub is_refused {
    my ($call, $how, $path, $source) = @_;
    my ($parent, $name) = $path =~ m{(.*)/(.*)}s;
    my $exists = lstat $path;
    my $is_special = $exists && !-f _ && !-d _ && !-l _;
    return 0 if $exists ? $is_special || $how eq 'create' || $how eq 'alias' : $how eq 'remove' || $how eq 'link';

    my $is_kept = $suspect_name{ lc $name } && $how ne 'link' && is_guarded(real_path($path), $how, $source)
      || @{ $plan{narrowed} } && !$exists && is_unwanted(real_path($path))
      || $repository && $exists && loses_history(real_path($path), $how);
    my $WRITABLE = 2;
    my $asked = $exists && !-l $path ? $path : $parent;
    # Programs that cannot link a file copy it.
    return $is_kept if $how eq 'link';
    my $is_read_only = sys('faccessat', $HERE, "$asked", $WRITABLE) < 0 && $! == $ERROR{EROFS};
    if (($is_kept || $is_read_only) && keys %reported < $MAX_REPORTS) {
        my $real = real_path($path);
        notify('refused', 'write', $real, program_name($call->{pid})) if !$reported{$real}++;
    }
    return $is_kept;
}

# A guarded name can also arrive inside a folder that is moved, or linked, into the place of its parent.
sub is_guarded {
    my ($real, $how, $source) = @_;
    my $names = $guarded_in{ lc $real } or return $guarded{ lc $real };
    return $guarded{ lc $real } || $how eq 'alias' || $source && (-l $source || grep { lstat "$source/$_" } @$names);
}

# Beside a wanted file, a draft such as NAME.tmp may be made, as many programs write by replacing.
sub is_unwanted {
    my ($real) = @_;
    return 0 if !grep { index($real, "$_/") == 0 } @{ $plan{narrowed} };
    return !grep { $real =~ m{^\Q$_\E(?:$|[/.~])} || index($_, "$real/") == 0 } @{ $plan{wanted} };
}

# Git adds objects, replaces a ref by renaming its lock, and appends to a reflog. Only what discards does more.
sub loses_history {
    my ($real, $how) = @_;
    return 0 if index $real, "$repository/";
    my $name = substr $real, length($repository) + 1;
    return 0 if $name =~ m{\.lock$|/tmp_[^/]*$};
    $name =~ s{^modules/.+?/(?=objects|refs|logs|HEAD$|packed-refs$)}{};
    return $how ne 'append' if $name =~ m{^logs(?:/HEAD|/refs(?:/heads(?:/.*)?)?)?$};
    return $how ne 'replace' if $name =~ m{^(?:HEAD|refs(?:/(?:heads|tags)(?:/.*)?)?)$};
    return $name =~ m{^(?:packed-refs$|modules(?:/[^/]+)?$|objects(?:$|/(?:[\da-f]{2}|pack)(?:/|$)))};
}

1;
