// Each way of gpuisa.hpp to say something builds what its text says.

#include <cmath>
#include <cstdio>
#include <cstring>
#include <gpuisa.hpp>
#ifndef _WIN32
#include <termios.h>
#endif

static int failures;

static void expect(const gpuisa::Built &built, const char *expected) {
  char text[GPUISA_TEXT_SIZE] = "";
  const gpuisa_print_options exact = {GPUISA_STYLE_EXACT, 0, 0, nullptr, {}};
  gpuisa_print(&built.instruction, &exact, text, sizeof text, nullptr);
  const char *got = built ? text : built.error.message;
  if (std::strcmp(got, expected) != 0) failures++, std::printf("got `%s`, not `%s`\n", got, expected);
}

static void amd() {
  using namespace gpuisa::amd;
  const auto build = [](auto... parts) { return gpuisa::build(GPUISA_TARGET_GFX1100, parts...); };
  expect(build(V_ADD_F32, v(0), s(2), -abs(v(1)), CLAMP), "v_add_f32_e64 v0, s2, -|v1| clamp");
  expect(build(V_MOV_B32, v(0), m0, AS_VOP3), "v_mov_b32_e64 v0, m0");
  expect(build(V_MOV_B32, v(0), lit(1)), "v_mov_b32_e32 v0, lit(0x1)");
  expect(build(V_ADD_F16, high(v(1)), gpuisa::bits(0x3c00), v(2)), "v_add_f16_e32 v1.h, 1.0, v2.l");
  expect(build(S_MOV_B64, s(0).span(2), UINT64_MAX), "s_mov_b64 s[0:1], -1");
  expect(build(S_WAITCNT, vmcnt(1) & lgkmcnt(0)), "s_waitcnt vmcnt(1) lgkmcnt(0)");
  expect(build(GLOBAL_LOAD_B32, v(0), v(2).span(2), off, OFFSET(-16), GLC),
         "global_load_b32 v0, v[2:3], off offset:-16 glc");
  expect(build(V_DUAL_MOV_B32, v(0), v(1), V_DUAL_MUL_F32, v(1), v(2), v(3)),
         "v_dual_mov_b32 v0, v1 :: v_dual_mul_f32 v1, v2, v3");
  expect(build(S_GETREG_B32, s(0), hwreg(HW_REG_MODE, 2, 4)), "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 4)");
  expect(build(S_GETREG_B32, s(0), hwreg(HW_REG_XCC_ID)), "operand 2: gfx1100 has no XCC_ID");
  expect(build(S_SENDMSG, sendmsg(MSG_DEALLOC_VGPRS)), "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)");
  expect(build(S_WAITCNT_DEPCTR, depctr(DEPCTR_VA_VDST, 3) & depctr(DEPCTR_SA_SDST, 0)),
         "s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vdst(3)");
  expect(build(S_WAITCNT_DEPCTR, gpuisa_and_depctr(gpuisa_depctr(GPUISA_DEPCTR_VM_VSRC, 1), GPUISA_DEPCTR_VA_VCC, 0)),
         "s_waitcnt_depctr depctr_va_vcc(0) depctr_vm_vsrc(1)");
  expect(gpuisa::build(GPUISA_TARGET_GFX700, S_LOAD_B32, s(2), s(0).span(2), byte_offset(16)),
         "s_load_dword s2, s[0:1], 0x4");
  expect(build(V_MOV_B32, v(0x10000), 0), "operand 1: gfx1100 has no v65535");

  gpuisa::Assembler<2> a(GPUISA_TARGET_GFX1100);
  const gpuisa::Label done = a.label();
  a.text("again: s_cbranch_scc0 again\n s_branch out", {gpuisa::named("out", done)});
  a.align(16);
  failures += a.finish() != GPUISA_ERROR_UNBOUND_LABEL;
  a.clear_error();
  a.bind(done);
  failures += a.finish() != GPUISA_OK || a.length() != 16;

  a.wait(all_counts());
  a.wait(gpuisa_wait_all());
  failures += a.finish() != GPUISA_OK || a.length() != 32;
}

static void sass() {
  using namespace gpuisa::sass;
  expect(gpuisa::build(GPUISA_TARGET_SM_90, VIMNMX3, DOT_U32, unless(p(1)), stalling(1), r(0), reuse(r(1)), c(0, 0x160), RZ, !PT),
         "[B------:R-:W-:-:S01] @!P1 VIMNMX3.U32 R0, R1.reuse, c[0x0][0x160], RZ, !PT ;");
  expect(gpuisa::build(GPUISA_TARGET_SM_90, NOP, Control{}), "[B------:R-:W-:-:S01] NOP ;");
  expect(gpuisa::build(GPUISA_TARGET_SM_90, NOP, gpuisa_stalling(4)), "[B------:R-:W-:-:S04] NOP ;");
}

int main() {
  amd();
  sass();
  return failures != 0;
}
