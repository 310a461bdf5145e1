// A JIT in C, which ends with the file for hipModuleLoadData or cuModuleLoadData. One code path emits the
// kernel of kernel.s for any AMD target that has flat stores, and another for sm_80 and later.
// Usage: jit_c TARGET FILE

#include <gpuisa/program.h>
#include <stdio.h>
#include <stdlib.h>

static const gpuisa_parameter out_n_x[] = {{.size = 8}, {.size = 4}, {.size = 4}};
static const gpuisa_kernel declared = {.name = "rounds", .parameters = out_n_x, .parameter_count = 3};

// Where the kernel finds something on this target. The assembler keeps its first failure for
// gpuisa_finish, so no call that emits needs a check.
static gpuisa_operand start(gpuisa_assembler *a, const char *name) {
  gpuisa_operand operand = gpuisa_off();
  gpuisa_kernel_start(a->target, &declared, name, &operand, &a->error);
  return operand;
}

static void emit_amd(gpuisa_assembler *a) {
  const gpuisa_operand out_low = gpuisa_s(4), out_high = gpuisa_s(5), n = gpuisa_s(6), x = gpuisa_s(7);
  const gpuisa_operand low = gpuisa_v(0), high = gpuisa_v(1), y = gpuisa_v(2), carry = gpuisa_vcc();
  gpuisa_label again, done;
  gpuisa_new_label(a, &again);
  gpuisa_new_label(a, &done);

  GPUISA_EMIT(a, GPUISA_S_LOAD_B128, gpuisa_span(out_low, 4), start(a, ".kernarg_ptr"), start(a, ".param.0"));
  GPUISA_EMIT(a, GPUISA_V_AND_B32, low, start(a, ".workitem_id.x.mask"), start(a, ".workitem_id.x"));
  GPUISA_EMIT(a, GPUISA_V_LSHLREV_B32, low, gpuisa_int(2), low);
  GPUISA_EMIT(a, GPUISA_V_MOV_B32, y, gpuisa_float(1.0));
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

static gpuisa_operand constant(gpuisa_assembler *a, const char *name) {
  return gpuisa_c(0, start(a, name).value.integer);
}

static void emit_nvidia(gpuisa_assembler *a) {
  const gpuisa_operand lane = gpuisa_r(0), address = gpuisa_r(2), n = gpuisa_r(4), x = gpuisa_r(5);
  const gpuisa_setting bits_64 = {GPUISA_SASS_MODIFIER_64, 1};
  const gpuisa_options wide = {.modifiers = &bits_64, .modifier_count = 1};
  const gpuisa_opcode load_uniform = gpuisa_supports(a->target, GPUISA_SASS_LDCU) ? GPUISA_SASS_LDCU : GPUISA_SASS_ULDC;

  GPUISA_EMIT(a, GPUISA_SASS_S2R, lane, gpuisa_keyword(GPUISA_SASS_KEYWORD_SR_TID_X));
  gpuisa_emit(a, load_uniform, GPUISA_OPERANDS(gpuisa_ur(4), constant(a, ".global_descriptor")), &wide);
  gpuisa_emit(a, GPUISA_SASS_LDC, GPUISA_OPERANDS(address, constant(a, ".param.0")), &wide);
  GPUISA_EMIT(a, GPUISA_SASS_LDC, n, constant(a, ".param.1"));
  GPUISA_EMIT(a, GPUISA_SASS_LDC, x, constant(a, ".param.2"));
  gpuisa_emit_text(a,
                   "  MOV R6, 0x3f800000\n"
                   "again: ISETP.NE.AND P0, PT, R4, RZ, PT\n"
                   "  @P0 FFMA R6, R5, R6, 10\n"
                   "  IADD3 R4, PT, PT, R4, -0x1, RZ\n"
                   "  @P0 BRA again\n"
                   "  IMAD.WIDE.U32 R2, R0, 0x4, R2\n"
                   "  STG.E desc[UR4][R2.64], R6\n"
                   "  EXIT",
                   GPUISA_NUL_TERMINATED, NULL, 0);
}

// Gives the kernel's size, or 0 after saying what failed. With a null `code` it only measures.
static size_t assemble(gpuisa_target target, uint8_t *code, size_t capacity) {
  gpuisa_assembler assembler;
  gpuisa_tracker tracker;
  gpuisa_label_slot slots[2];
  size_t size;
  gpuisa_assembler_init(&assembler, target, code, capacity, slots, 2);
  // The tracker puts in every wait and control bit.
  gpuisa_tracker_init(&tracker, target, GPUISA_START_KERNEL);
  gpuisa_track(&assembler, &tracker);
  (gpuisa_supports(target, GPUISA_S_ENDPGM) ? emit_amd : emit_nvidia)(&assembler);
  if (gpuisa_finish(&assembler, &size) == GPUISA_OK) return size;
  fprintf(stderr, "error: %s\n", assembler.error.message);
  return 0;
}

static bool save(const gpuisa_buffer *file, const char *path) {
  FILE *stream = fopen(path, "wb");
  const bool is_written = stream && fwrite(file->bytes, file->size, 1, stream);
  const bool is_saved = stream && fclose(stream) == 0 && is_written;
  if (!is_saved) perror(path);
  return is_saved;
}

int main(int argc, char **argv) {
  gpuisa_target target;
  if (argc != 3 || gpuisa_target_from_name(argv[1], &target, NULL) != GPUISA_OK) {
    fputs("usage: jit_c TARGET FILE, with a target such as gfx1100 or sm_90\n", stderr);
    return 2;
  }
  const size_t size = assemble(target, NULL, 0);
  uint8_t *code = size ? malloc(size) : NULL;
  gpuisa_kernel kernel = declared;
  kernel.code = code;
  kernel.code_size = code ? assemble(target, code, size) : 0;

  gpuisa_buffer file = {0};
  gpuisa_error error;
  if (kernel.code_size && gpuisa_make_file(target, &kernel, 1, GPUISA_FORMAT_LOADABLE, &file, &error) != GPUISA_OK)
    fprintf(stderr, "error: %s\n", error.message);
  const bool is_done = file.bytes && save(&file, argv[2]);
  gpuisa_buffer_free(&file);
  free(code);
  return is_done ? 0 : 1;
}
