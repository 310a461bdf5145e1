/* Assembles standard input to an object on standard output. Usage: PROGRAM CPU FEATURES */
#include <stdio.h>

int triton_amdgpu_assemble(const char *text, size_t length, const char *triple, const char *cpu,
                           const char *features, void **elf, size_t *size, char **error);

int main(int count, char **arguments) {
  char *text = NULL, *error;
  size_t room = 0, size;
  void *elf;
  ssize_t length = getdelim(&text, &room, '\0', stdin);
  if (count != 3 || length < 0) return 2;
  if (triton_amdgpu_assemble(text, (size_t)length, "amdgcn-amd-amdhsa", arguments[1], arguments[2],
                             &elf, &size, &error))
    return 1;
  return fwrite(elf, 1, size, stdout) == size ? 0 : 2;
}
