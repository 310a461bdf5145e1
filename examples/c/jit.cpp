// A JIT in C++, which ends with the file for hipModuleLoadData or cuModuleLoadData. One code path emits the
// kernel of kernel.s for any AMD target that has flat stores, and another for sm_80 and later.
// Usage: jit_cpp TARGET FILE

#include <cstdio>
#include <fstream>
#include <gpuisa.hpp>
#include <gpuisa/program.h>

// The assembler keeps its first failure for finish(), so no call that emits needs a check.
struct Jit : gpuisa::Assembler<2> {
  using Assembler::Assembler;
  gpuisa_kernel kernel = {};

  // Where the kernel finds something on this target.
  gpuisa::Operand start(const char *name) {
    gpuisa_operand operand = gpuisa_off();
    gpuisa_kernel_start(c()->target, &kernel, name, &operand, &c()->error);
    return operand;
  }
};

static void emit_amd(Jit &a) {
  using namespace gpuisa::amd;
  constexpr Sgpr out = s(4).span(2), n = s(6), x = s(7);
  constexpr Vgpr address = v(0).span(2), y = v(2);
  const gpuisa::Label done = a.label();

  a.emit(S_LOAD_B128, out.span(4), a.start(".kernarg_ptr"), a.start(".param.0"));
  a.emit(V_AND_B32, v(0), a.start(".workitem_id.x.mask"), a.start(".workitem_id.x"));
  a.emit(V_LSHLREV_B32, address[0], 2, v(0));
  a.emit(V_MOV_B32, y, 1.0);
  a.emit(S_CMP_EQ_U32, n, 0);
  a.emit(S_CBRANCH_SCC1, done);

  const gpuisa::Label again = a.label_here();
  a.emit(V_MUL_F32, y, x, y);
  a.emit(V_ADD_F32, y, 10.0, y);
  a.emit(S_SUB_U32, n, n, 1);
  a.emit(S_CMP_LG_U32, n, 0);
  a.emit(S_CBRANCH_SCC1, again);

  a.bind(done);
  a.emit(V_MOV_B32, address[1], out[1]);
  a.emit(V_ADD_CO_U32, address[0], vcc, out[0], address[0]);
  a.emit(V_ADD_CO_CI_U32, address[1], vcc, 0, address[1], vcc);
  a.emit(FLAT_STORE_B32, address, y, GLC);
  a.emit(S_ENDPGM);
}

static void emit_nvidia(Jit &a) {
  using namespace gpuisa::sass;
  constexpr Gpr lane = r(0), address = r(2), n = r(4), x = r(5), y = r(6);
  const auto constant = [&](const char *name) { return c(0, a.start(name).value.integer); };

  a.emit(S2R, lane, gpuisa_keyword(GPUISA_SASS_KEYWORD_SR_TID_X));
  a.emit(a.supports(LDCU) ? LDCU : ULDC, DOT_64, ur(4), constant(".global_descriptor"));
  a.emit(LDC, DOT_64, address, constant(".param.0"));
  a.emit(LDC, n, constant(".param.1"));
  a.emit(LDC, x, constant(".param.2"));
  a.emit(MOV, y, 0x3f800000);

  const gpuisa::Label again = a.label_here();
  a.emit(ISETP, DOT_NE, DOT_AND, p(0), PT, n, RZ, PT);
  a.emit(FFMA, when(p(0)), y, x, y, 10.0);
  a.text("IADD3 R4, PT, PT, R4, -0x1, RZ");
  a.emit(BRA, when(p(0)), again);

  a.text("IMAD.WIDE.U32 R2, R0, 0x4, R2");
  a.emit(STG, DOT_E, gpuisa_desc(4, address.first, 0), y);
  a.emit(EXIT);
}

static int fail(const gpuisa_error &error) {
  std::fprintf(stderr, "error: %s\n", error.message);
  return 1;
}

int main(int argc, char **argv) {
  gpuisa_target target;
  if (argc != 3 || gpuisa_target_from_name(argv[1], &target, nullptr) != GPUISA_OK) {
    std::fputs("usage: jit_cpp TARGET FILE, with a target such as gfx1100 or sm_90\n", stderr);
    return 2;
  }
  uint8_t code[512];
  const gpuisa_parameter out_n_x[] = {{8, 0, {}}, {4, 0, {}}, {4, 0, {}}};
  Jit jit(target, code);
  // It puts in every wait and control bit.
  gpuisa_tracker tracker;
  jit.track(tracker);
  jit.kernel.name = "rounds";
  jit.kernel.parameters = out_n_x;
  jit.kernel.parameter_count = 3;
  (jit.supports(gpuisa::amd::S_ENDPGM) ? emit_amd : emit_nvidia)(jit);
  if (jit.finish() != GPUISA_OK) return fail(jit.error());

  jit.kernel.code = code;
  jit.kernel.code_size = jit.length();
  gpuisa_buffer file;
  gpuisa_error error;
  if (gpuisa_make_file(target, &jit.kernel, 1, GPUISA_FORMAT_LOADABLE, &file, &error) != GPUISA_OK) return fail(error);
  std::ofstream out(argv[2], std::ios::binary);
  out.write(reinterpret_cast<const char *>(file.bytes), static_cast<std::streamsize>(file.size)).flush();
  gpuisa_buffer_free(&file);
  if (!out) std::perror(argv[2]);
  return out ? 0 : 1;
}
