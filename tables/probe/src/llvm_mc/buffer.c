/* Preloaded into LLVM's tools, which write each diagnostic in many small pieces. That takes as long as
   all their other work. What is held back goes out before any other output, so a crash keeps the order. */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void start(void) { setvbuf(stderr, NULL, _IOFBF, BUFSIZ); }

ssize_t write(int file, const void *bytes, size_t size) {
  if (file == STDERR_FILENO) return (ssize_t)fwrite(bytes, 1, size, stderr);
  fflush(stderr);
  return syscall(SYS_write, file, bytes, size);
}
