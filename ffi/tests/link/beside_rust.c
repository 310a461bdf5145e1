// Calls gpuisa and another Rust static library.

#include <gpuisa.h>

size_t other_digits(uint32_t number);

int main(void) {
  gpuisa_instruction nop;
  const gpuisa_status status = gpuisa_build(GPUISA_TARGET_GFX803, GPUISA_S_NOP, GPUISA_OPERANDS(gpuisa_int(0)), NULL, &nop, NULL);
  return !(status == GPUISA_OK && other_digits(nop.length * 100u) == 3);
}
