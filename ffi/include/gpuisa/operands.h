// Functions that make operands. Include gpuisa.h, not this file.

#ifndef GPUISA_OPERANDS_H
#define GPUISA_OPERANDS_H

// An operand of one of GPUISA_OPERAND_* that has only these bits.
static inline gpuisa_operand gpuisa_make_operand(uint16_t kind, uint64_t bits) {
  gpuisa_operand operand = {kind, 0, 0, {0, 0, 0}, {0, 0, 0}, {bits}};
  return operand;
}

// `count` registers of one of GPUISA_FILE_*, from `first`. Numbers that no file has stay so.
static inline gpuisa_operand gpuisa_reg(uint8_t file, unsigned first, unsigned count) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_REGISTER, 0);
  operand.reg.file = file;
  operand.reg.first = first < 0xffff ? first & 0xffff : 0xffff;
  operand.reg.count = count < 0xff ? count & 0xff : 0xff;
  return operand;
}

// `count` registers that start where this operand does: gpuisa_span(gpuisa_v(4), 2) is v[4:5].
static inline gpuisa_operand gpuisa_span(gpuisa_operand operand, unsigned count) {
  operand.reg.count = gpuisa_reg(0, 0, count).reg.count;
  return operand;
}

// The same operand with GPUISA_NEG, GPUISA_ABS and the like.
static inline gpuisa_operand gpuisa_with(gpuisa_operand operand, uint32_t flags) {
  operand.flags |= flags;
  return operand;
}

// An integer.
static inline gpuisa_operand gpuisa_int(int64_t value) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_INTEGER, 0);
  operand.value.integer = value;
  return operand;
}

#ifndef __KERNEL__
// A float, which the operand's type must hold exactly: 0.1f suits a 32-bit operand, and 0.1 does not.
static inline gpuisa_operand gpuisa_float(double value) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_FLOAT, 0);
  operand.value.real = value;
  return operand;
}
#endif

// The bit pattern of a value of the operand's own type.
static inline gpuisa_operand gpuisa_bits(uint64_t bits) {
  return gpuisa_make_operand(GPUISA_OPERAND_BITS, bits);
}

// A branch target, for gpuisa_emit.
static inline gpuisa_operand gpuisa_to(gpuisa_label label) {
  return gpuisa_make_operand(GPUISA_OPERAND_LABEL, label);
}

// AMD: a vector register, and a scalar one.
static inline gpuisa_operand gpuisa_v(unsigned number) { return gpuisa_reg(GPUISA_FILE_V, number, 1); }
static inline gpuisa_operand gpuisa_s(unsigned number) { return gpuisa_reg(GPUISA_FILE_S, number, 1); }

// AMD: vcc and exec, as wide as the target's waves.
static inline gpuisa_operand gpuisa_vcc(void) { return gpuisa_reg(GPUISA_FILE_VCC, 0, 0); }
static inline gpuisa_operand gpuisa_exec(void) { return gpuisa_reg(GPUISA_FILE_EXEC, 0, 0); }

// AMD: an operand that is left out.
static inline gpuisa_operand gpuisa_off(void) { return gpuisa_make_operand(GPUISA_OPERAND_OFF, 0); }

// AMD: the counters of s_waitcnt or gpuisa_emit_wait. Each is a count or GPUISA_NO_WAIT.
static inline gpuisa_operand gpuisa_wait(uint8_t vm, uint8_t exp, uint8_t lgkm) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_WAIT, ~(uint64_t)0);
  operand.value.counts[GPUISA_COUNTER_VM] = vm;
  operand.value.counts[GPUISA_COUNTER_EXP] = exp;
  operand.value.counts[GPUISA_COUNTER_LGKM] = lgkm;
  return operand;
}

// AMD: the same wait, and also until at most `count` stores are left.
static inline gpuisa_operand gpuisa_and_stores(gpuisa_operand wait, uint8_t count) {
  wait.value.counts[GPUISA_COUNTER_STORE] = count;
  return wait;
}

// AMD: for gpuisa_emit_wait, waits until nothing is in flight.
static inline gpuisa_operand gpuisa_wait_all(void) { return gpuisa_and_stores(gpuisa_wait(0, 0, 0), 0); }

// AMD: `size` bits from bit `offset` of one of GPUISA_HW_REG_*.
static inline gpuisa_operand gpuisa_hwreg(uint16_t name, uint32_t offset, uint32_t size) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_HWREG, (uint64_t)size << 32 | offset);
  operand.detail = name;
  return operand;
}

// AMD: one of GPUISA_MSG_*. Only a geometry message has a stream other than 0.
static inline gpuisa_operand gpuisa_sendmsg(uint16_t name, uint32_t stream) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_SENDMSG, stream);
  operand.detail = name;
  return operand;
}

// AMD: the same operand of s_waitcnt_depctr, with a count for one more of GPUISA_DEPCTR_*.
static inline gpuisa_operand gpuisa_and_depctr(gpuisa_operand wait, unsigned counter, uint8_t count) {
  if (counter < sizeof wait.value.counts) wait.value.counts[counter] = count;
  else wait.kind = 0;
  return wait;
}

// AMD: waits until one of GPUISA_DEPCTR_* is down to `count`.
static inline gpuisa_operand gpuisa_depctr(unsigned counter, uint8_t count) {
  return gpuisa_and_depctr(gpuisa_make_operand(GPUISA_OPERAND_DEPCTR, ~(uint64_t)0), counter, count);
}

// AMD: a scalar load's offset in bytes. An integer is the field's own, which counts words before gfx8.
static inline gpuisa_operand gpuisa_byte_offset(int64_t bytes) {
  return gpuisa_make_operand(GPUISA_OPERAND_BYTE_OFFSET, (uint64_t)bytes);
}

// AMD: an image address in VGPRs that need not be consecutive. The list must outlive the operand.
static inline gpuisa_operand gpuisa_addresses(const gpuisa_register *entries, uint16_t count) {
  gpuisa_operand operand = gpuisa_make_operand(GPUISA_OPERAND_ADDRESSES, 0);
  operand.detail = count;
  operand.value.registers = entries;
  return operand;
}

// SASS: a register, a uniform register and a predicate. RZ and URZ are 255, and PT is 7.
static inline gpuisa_operand gpuisa_r(unsigned number) { return gpuisa_reg(GPUISA_FILE_R, number, 1); }
static inline gpuisa_operand gpuisa_ur(unsigned number) { return gpuisa_reg(GPUISA_FILE_UR, number, 1); }
static inline gpuisa_operand gpuisa_p(unsigned number) { return gpuisa_reg(GPUISA_FILE_P, number, 1); }

// SASS: c[bank][offset], with the offset in bytes.
static inline gpuisa_operand gpuisa_c(uint16_t bank, int64_t offset) {
  gpuisa_operand operand = gpuisa_int(offset);
  operand.kind = GPUISA_OPERAND_CONSTANT;
  operand.detail = bank;
  return operand;
}

// SASS: a uniform predicate, and a name such as GPUISA_SASS_KEYWORD_SR_TID_X.
static inline gpuisa_operand gpuisa_up(unsigned number) { return gpuisa_reg(GPUISA_FILE_UP, number, 1); }
static inline gpuisa_operand gpuisa_keyword(uint16_t name) { return gpuisa_make_operand(GPUISA_OPERAND_KEYWORD, name); }

// SASS: the operand with a suffix, such as GPUISA_SASS_SUFFIX_H0_H0.
static inline gpuisa_operand gpuisa_suffix(gpuisa_operand operand, uint8_t suffix) {
  operand.flags = (operand.flags & ~(uint32_t)GPUISA_SUFFIX_MASK) | (uint32_t)suffix << 8;
  return operand;
}

// SASS: [R<base>+offset], and desc[UR<descriptor>][R<base>.64+offset].
static inline gpuisa_operand gpuisa_at(unsigned base, int64_t offset) {
  gpuisa_operand operand = gpuisa_r(base);
  operand.kind = GPUISA_OPERAND_ADDRESS;
  operand.value.integer = offset;
  return operand;
}
static inline gpuisa_operand gpuisa_desc(uint8_t descriptor, unsigned base, int64_t offset) {
  gpuisa_operand operand = gpuisa_suffix(gpuisa_at(base, offset), GPUISA_SASS_SUFFIX_64);
  operand.detail = (uint16_t)(GPUISA_BRACKET_DESCRIPTOR | descriptor << 8);
  return operand;
}

// SASS: control bits that stall for one cycle, do not yield, and neither set nor wait for a barrier.
#define GPUISA_CONTROL_INIT {1, 0, GPUISA_NO_BARRIER, GPUISA_NO_BARRIER, 0, {0, 0, 0}}

// SASS: the same with another stall.
static inline gpuisa_control gpuisa_stalling(uint8_t cycles) {
  gpuisa_control control = GPUISA_CONTROL_INIT;
  control.stall = cycles;
  return control;
}

#ifndef __cplusplus
// Stands for the two arguments `operands, count`: gpuisa_emit(a, op, GPUISA_OPERANDS(x, y), NULL).
#define GPUISA_OPERANDS(...) \
  (const gpuisa_operand[]){__VA_ARGS__}, \
      sizeof((const gpuisa_operand[]){__VA_ARGS__}) / sizeof(gpuisa_operand)

// gpuisa_emit, for an instruction with one or more operands and no options.
#define GPUISA_EMIT(assembler, opcode, ...) \
  gpuisa_emit(assembler, opcode, GPUISA_OPERANDS(__VA_ARGS__), NULL)
#endif

#endif  // GPUISA_OPERANDS_H
