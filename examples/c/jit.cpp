// A JIT in C++. One code path emits the kernel of kernel.s for any AMD target that has flat stores.
// Usage: jit_cpp TARGET > CODE

#include <cstdio>
#include <gpuisa.hpp>

using namespace gpuisa::amd;

// The assembler keeps its first failure for finish(), so no call here needs a check.
static void emit_kernel(gpuisa::Assembler<2> &a) {
  constexpr Sgpr out = s(4).span(2), n = s(6), x = s(7);
  constexpr Vgpr address = v(0).span(2), y = v(2);
  const gpuisa::Label done = a.label();

  a.emit(S_LOAD_B128, out.span(4), s(0).span(2), byte_offset(0));
  a.emit(V_LSHLREV_B32, address[0], 2, v(0));
  a.emit(V_MOV_B32, y, 1.0);
  a.wait(lgkmcnt(0));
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

int main(int argc, char **argv) {
  gpuisa_target target;
  if (argc != 2 || gpuisa_target_from_name(argv[1], &target, nullptr) != GPUISA_OK) {
    std::fputs("usage: jit_cpp TARGET > CODE, with a target such as gfx803 or gfx1100\n", stderr);
    return 2;
  }
  uint8_t code[256];
  gpuisa::Assembler<2> assembler(target, code);
  emit_kernel(assembler);
  if (assembler.finish() != GPUISA_OK) {
    std::fprintf(stderr, "error: %s\n", assembler.error().message);
    return 1;
  }
  return std::fwrite(code, assembler.length(), 1, stdout) == 1 ? 0 : 1;
}
