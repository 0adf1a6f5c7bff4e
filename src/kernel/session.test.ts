// A session's memory, through a real kernel. Actions are only judged; the test puts their files in place itself.
export {};
