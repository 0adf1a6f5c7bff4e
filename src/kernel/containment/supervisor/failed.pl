# Has the kernel mask the secrets in the file that holds a failed command's output, before the host reads it.
# Usage: perl -tC0 failed.pl SOCKET SCRIPT
use strict;

$SIG{__WARN__} = sub { };
our $socket_path;
($socket_path, my $script) = @ARGV;
exit if !-f STDOUT || !-s _;

require $0 =~ s{[^/]*$}{kernel.pl}r;
connect_to_kernel();
ask('failed', readlink('/proc/self/fd/1'), (stat STDOUT)[1], readlink('/proc/self/cwd'), $script);
