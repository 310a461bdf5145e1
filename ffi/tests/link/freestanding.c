// Links with -nostdlib: it has the five functions that the library may import, and its own entry point.

#include <gpuisa.h>

void *memmove(void *to, const void *from, size_t size) {
  volatile uint8_t *bytes = to;
  for (size_t done = 0; done < size; done++) {
    const size_t at = to < from ? done : size - 1 - done;
    bytes[at] = ((const uint8_t *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

void *memset(void *to, int byte, size_t size) {
  while (size--) ((volatile uint8_t *)to)[size] = (uint8_t)byte;
  return to;
}

int memcmp(const void *left, const void *right, size_t size) {
  for (size_t at = 0; at < size; at++) {
    const int difference = ((const uint8_t *)left)[at] - ((const uint8_t *)right)[at];
    if (difference) return difference;
  }
  return 0;
}

int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }

static bool works(void) {
  static const char line[] = "v_add_f32_e32 v0, 0x3fc00000, v1";
  gpuisa_instruction add;
  char text[GPUISA_TEXT_SIZE];
  return !gpuisa_parse(GPUISA_TARGET_GFX1100, "v_add_f32 v0, 1.5, v1", GPUISA_NUL_TERMINATED, NULL, &add, NULL) &&
         !gpuisa_print(&add, NULL, text, sizeof text, NULL) && !memcmp(text, line, sizeof line);
}

#if defined(__x86_64__)
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(!works()));
}
#elif defined(__aarch64__)
void _start(void) { __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"((long)!works()) : "x0", "x8"); }
#endif
