// asmjit's assembler for x86-64, with its default options, on a mix of integer, vector and memory instructions.

#include <asmjit/x86.h>

#include <cstdio>
#include <iterator>
#include <vector>

using namespace asmjit;

// The random numbers that make one instruction. `Dice` in mod.rs is the same.
struct Dice {
  uint16_t kind, registers[3], slot;
};

struct X86Call {
  InstId opcode;
  Operand operands[3];
};

static X86Call call_for(const Dice &dice) {
  const auto integer = [&](int index) { return x86::gpq(dice.registers[index] % 16); };
  const auto vector = [&](int index) { return x86::ymm(dice.registers[index] % 16); };
  const x86::Mem memory = x86::ptr(integer(2), 8 * (dice.slot % 512));
  const X86Call kinds[] = {
      {x86::Inst::kIdAdd, {integer(0), integer(1)}},
      {x86::Inst::kIdCmp, {integer(0), Imm(100)}},
      {x86::Inst::kIdMov, {integer(0), integer(1)}},
      {x86::Inst::kIdMov, {integer(0), memory}},
      {x86::Inst::kIdVaddps, {vector(0), vector(1), vector(2)}},
      {x86::Inst::kIdVfmadd231ps, {vector(0), vector(1), vector(2)}},
      {x86::Inst::kIdVmovups, {memory, vector(0)}},
      {x86::Inst::kIdVmulps, {vector(0), vector(1), memory}},
  };
  return kinds[dice.kind % std::size(kinds)];
}

struct X86 {
  std::vector<X86Call> calls;
  CodeHolder holder;
  x86::Assembler assembler;
};

extern "C" {

// Debian builds asmjit for programs, so in a module it can only name a `stderr` of the module's own.
extern FILE *__real_stderr;
[[gnu::visibility("hidden")]] FILE *__wrap_stderr = __real_stderr;

X86 *x86_new(const Dice *dice, size_t count) {
  X86 *peer = new X86;
  for (size_t index = 0; index < count; index++) peer->calls.push_back(call_for(dice[index]));
  peer->holder.init(Environment(Arch::kX64));
  peer->holder.reserveBuffer(&peer->holder.textSection()->buffer(), 16 * count);
  peer->holder.attach(&peer->assembler);
  return peer;
}

// Returns how many instructions it could emit.
size_t x86_emit(X86 *peer) {
  size_t count = 0;
  peer->assembler.setOffset(0);
  for (const auto &[opcode, operands] : peer->calls) {
    count += peer->assembler.emit(opcode, operands[0], operands[1], operands[2]) == kErrorOk;
  }
  return count;
}

void x86_delete(X86 *peer) { delete peer; }
}
