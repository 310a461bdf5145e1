// A JIT in C. One code path emits the kernel of kernel.s for any AMD target that has flat stores.
// Usage: jit_c TARGET > CODE

#include <gpuisa.h>
#include <stdio.h>
#include <stdlib.h>

// The assembler keeps its first failure for gpuisa_finish, so no call here needs a check.
static void emit_kernel(gpuisa_assembler *a) {
  const gpuisa_operand out_low = gpuisa_s(4), out_high = gpuisa_s(5), n = gpuisa_s(6), x = gpuisa_s(7);
  const gpuisa_operand low = gpuisa_v(0), high = gpuisa_v(1), y = gpuisa_v(2), carry = gpuisa_vcc();
  gpuisa_label again, done;
  gpuisa_new_label(a, &again);
  gpuisa_new_label(a, &done);

  GPUISA_EMIT(a, GPUISA_S_LOAD_B128, gpuisa_span(out_low, 4), gpuisa_span(gpuisa_s(0), 2), gpuisa_byte_offset(0));
  GPUISA_EMIT(a, GPUISA_V_LSHLREV_B32, low, gpuisa_int(2), low);
  GPUISA_EMIT(a, GPUISA_V_MOV_B32, y, gpuisa_float(1.0));
  gpuisa_emit_wait(a, gpuisa_wait(GPUISA_NO_WAIT, GPUISA_NO_WAIT, 0));
  GPUISA_EMIT(a, GPUISA_S_CMP_EQ_U32, n, gpuisa_int(0));
  GPUISA_EMIT(a, GPUISA_S_CBRANCH_SCC1, gpuisa_to(done));

  gpuisa_bind(a, again);
  GPUISA_EMIT(a, GPUISA_V_MUL_F32, y, x, y);
  GPUISA_EMIT(a, GPUISA_V_ADD_F32, y, gpuisa_float(10.0), y);
  GPUISA_EMIT(a, GPUISA_S_SUB_U32, n, n, gpuisa_int(1));
  GPUISA_EMIT(a, GPUISA_S_CMP_LG_U32, n, gpuisa_int(0));
  GPUISA_EMIT(a, GPUISA_S_CBRANCH_SCC1, gpuisa_to(again));

  gpuisa_bind(a, done);
  GPUISA_EMIT(a, GPUISA_V_MOV_B32, high, out_high);
  GPUISA_EMIT(a, GPUISA_V_ADD_CO_U32, low, carry, out_low, low);
  GPUISA_EMIT(a, GPUISA_V_ADD_CO_CI_U32, high, carry, gpuisa_int(0), high, carry);
  const gpuisa_setting glc = {GPUISA_MODIFIER_GLC, 1};
  const gpuisa_options coherent = {.modifiers = &glc, .modifier_count = 1};
  gpuisa_emit(a, GPUISA_FLAT_STORE_B32, GPUISA_OPERANDS(gpuisa_span(low, 2), y), &coherent);
  gpuisa_emit(a, GPUISA_S_ENDPGM, NULL, 0, NULL);
}

// Gives the kernel's size, or 0 after saying what failed. With a null `code` it only measures.
static size_t assemble(gpuisa_target target, uint8_t *code, size_t capacity) {
  gpuisa_assembler assembler;
  gpuisa_label_slot slots[2];
  size_t size;
  gpuisa_assembler_init(&assembler, target, code, capacity, slots, 2);
  emit_kernel(&assembler);
  if (gpuisa_finish(&assembler, &size) == GPUISA_OK) return size;
  fprintf(stderr, "error: %s\n", assembler.error.message);
  return 0;
}

int main(int argc, char **argv) {
  gpuisa_target target;
  if (argc != 2 || gpuisa_target_from_name(argv[1], &target, NULL) != GPUISA_OK) {
    fputs("usage: jit_c TARGET > CODE, with a target such as gfx803 or gfx1100\n", stderr);
    return 2;
  }
  const size_t size = assemble(target, NULL, 0);
  uint8_t *code = size ? malloc(size) : NULL;
  const bool is_done = code && assemble(target, code, size) && fwrite(code, size, 1, stdout);
  free(code);
  return is_done ? 0 : 1;
}
