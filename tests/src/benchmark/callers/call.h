// One instruction for the C library to emit. `Call` in mod.rs is the same.

#include <gpuisa.h>

typedef struct call {
  gpuisa_opcode opcode;
  uint32_t count;
  const gpuisa_operand *operands;
  // Null where there are none.
  const gpuisa_options *options;
} call;
