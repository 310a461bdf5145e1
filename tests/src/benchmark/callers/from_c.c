// The C library's calls. Each function returns the number of instructions, or 0 if one fails.

#include "call.h"

size_t emit_from_c(gpuisa_target target, const call *calls, size_t count, uint8_t *code, size_t size) {
  gpuisa_assembler assembler;
  gpuisa_assembler_init(&assembler, target, code, size, NULL, 0);
  for (const call *next = calls; next != calls + count; next++) {
    gpuisa_emit(&assembler, next->opcode, next->operands, next->count, next->options);
  }
  return gpuisa_finish(&assembler, NULL) == GPUISA_OK ? count : 0;
}

size_t operands_from_c(gpuisa_target target, const uint8_t *code, size_t size) {
  gpuisa_instruction instruction;
  gpuisa_operand operands[GPUISA_MAX_OPERANDS];
  size_t count = 0;
  for (size_t offset = 0; offset < size; offset += instruction.length, count++) {
    if (gpuisa_decode(target, code + offset, size - offset, &instruction, NULL) != GPUISA_OK) return 0;
    if (gpuisa_operands(&instruction, operands, GPUISA_MAX_OPERANDS, NULL) != GPUISA_OK) return 0;
  }
  return count;
}
