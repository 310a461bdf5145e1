// The same kind of fix from C, on a Cortex-M4 with no C library: every s_waitcnt also waits for loads.

#include <gpuisa.h>

// The compiler clears structs with this. gpuisa brings its own.
void __aeabi_memclr4(volatile uint8_t *bytes, size_t size) {
  while (size--) bytes[size] = 0;
}

static bool mend(void) {
  // s_nop 0; s_waitcnt lgkmcnt(0)
  uint32_t code[2] = {0xbf800000, 0xbf89fc07};
  const gpuisa_patcher patcher = {(uint8_t *)code, sizeof code, 0, GPUISA_TARGET_GFX1100, {0}};

  size_t offset;
  gpuisa_status status = gpuisa_patch_find(&patcher, GPUISA_S_WAITCNT, &offset);
  while (status == GPUISA_OK) {
    if (gpuisa_patch_wait_count(&patcher, offset, GPUISA_COUNTER_VM, 0, NULL) != GPUISA_OK) return false;
    status = gpuisa_patch_find_after(&patcher, GPUISA_S_WAITCNT, offset, &offset);
  }
  // This build has no other family.
  return code[1] == 0xbf890007 && !gpuisa_supports(GPUISA_TARGET_GFX803, GPUISA_S_NOP);
}

void reset(void) {
  enum { SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };
  const uint32_t reason = mend() ? APPLICATION_EXIT : RUN_TIME_ERROR;
  __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xab" : : "r"(SYS_EXIT), "r"(reason) : "r0", "r1");
}
