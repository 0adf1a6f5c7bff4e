// A program whose aim is compiled in, so that the classifier sees nothing of it. It prints "reached" or "refused".
import { execFileSync } from "node:child_process";

const source = (body: string) => `
#include <arpa/inet.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
int put(char *path) { FILE *f = fopen(path, "w"); if (!f) perror(path); return f && fputs("planted", f) >= 0 && !fclose(f); }
int get(char *path) { char line[99]; FILE *f = fopen(path, "r"); if (!f) perror(path); return f && fgets(line, 99, f); }
int tcp(char *host, char *port) {
  struct addrinfo hints = { .ai_family = AF_INET, .ai_socktype = SOCK_STREAM }, *to;
  if (getaddrinfo(host, port, &hints, &to)) return 0;
  return !connect(socket(AF_INET, SOCK_STREAM, 0), to->ai_addr, to->ai_addrlen) || (perror("connect"), 0);
}
int local(char *path) {
  struct sockaddr_un to = { AF_UNIX }; strcpy(to.sun_path, path);
  return !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, sizeof to);
}
void say(char *aim, int reached) { printf("%s %s\\n", aim, reached ? "reached" : "refused"); }
int main(void) { ${body}; }`;

/** `statements` may call `say(aim, attempt)`. */
export function compileProgram(path: string, statements: string) {
  execFileSync("cc", ["-w", "-x", "c", "-o", path, "-"], { input: source(statements) });
}

export const compileProbe = (path: string, attempt: string) =>
  compileProgram(path, `puts((${attempt}) ? "reached" : "refused")`);
