// gpuisa: decode, encode, print, parse and patch AMD and NVIDIA GPU instructions.
//
// Made from ffi/src by `cargo header`. gpuisa/numbers.h has the targets, opcodes, modifiers, encodings
// and register files, and gpuisa/operands.h has the functions that make operands.
//
// - There is nothing to set up or free, and no global state. No function allocates or aborts.
// - A pointer is null, or points to as many items as its count says. What a call writes must not
//   overlap what it reads. All else is checked, and a fault gives a status.
// - `error` may be null, and so may the `count` or `length` that a function gives.
// - A function with a `capacity` works as snprintf does. It stores what fits, ends a text with a NUL,
//   and gives the whole count or length, without the NUL. If not all fitted, it returns
//   GPUISA_ERROR_BUFFER_TOO_SMALL. A null buffer of no capacity asks for the size.
// - Start a struct that you fill in from zeros: its reserved fields must be zero. Start a
//   gpuisa_control from GPUISA_CONTROL_INIT.
// - Numbers and layouts never change, but later releases may add values.

#ifndef GPUISA_H
#define GPUISA_H

#if defined(__linux__) && defined(__KERNEL__)
#include <linux/limits.h>
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif
#include "gpuisa/numbers.h"

// The version of this header: major << 16 | minor << 8 | patch.
#define GPUISA_VERSION 256

// In place of an index or a number: there is none.
#define GPUISA_NONE 4294967295

// The size of an error's message, with its NUL.
#define GPUISA_MESSAGE_SIZE 264

// GCN, RDNA and CDNA.
#define GPUISA_VENDOR_AMD 1

// SASS.
#define GPUISA_VENDOR_NVIDIA 2

// `reg`.
#define GPUISA_OPERAND_REGISTER 1

// To build with: `value.integer`, for an operand that is not a float. It is never truncated.
#define GPUISA_OPERAND_INTEGER 2

// To build with: `value.real`, which the operand's type must hold exactly.
#define GPUISA_OPERAND_FLOAT 3

// To build with: `value.bits` of a value of the operand's own type.
#define GPUISA_OPERAND_BITS 4

// For an assembler: the label in `value.bits`.
#define GPUISA_OPERAND_LABEL 5

// A number in a field of its own, as the field's `value.bits`.
#define GPUISA_OPERAND_IMMEDIATE 6

// A branch target, `value.integer` bytes from the end of the instruction.
#define GPUISA_OPERAND_BRANCH 7

// An operand that is left out.
#define GPUISA_OPERAND_OFF 8

// AMD: `value.integer` from -16 to 64, which takes no extra word.
#define GPUISA_OPERAND_INLINE_INTEGER 9

// AMD: a `value.real` that takes no extra word.
#define GPUISA_OPERAND_INLINE_FLOAT 10

// AMD: the literal, with exactly `value.bits`. For a 64-bit float they are the high word.
#define GPUISA_OPERAND_LITERAL 11

// AMD: an image address of `detail` entries. To build with, they are at `value.registers`. In a
// result that is null, and `gpuisa_registers` lists them.
#define GPUISA_OPERAND_ADDRESSES 12

// AMD: the `value.counts` of s_waitcnt.
#define GPUISA_OPERAND_WAIT 13

// SASS: the `value.bits` of a 32-bit float.
#define GPUISA_OPERAND_FLOAT32 14

// SASS: `value.integer` bytes into the constant bank `detail`, or into the one that `reg` names if
// its count is not 0.
#define GPUISA_OPERAND_CONSTANT 15

// AMD: a literal of two words, with exactly `value.bits`.
#define GPUISA_OPERAND_LONG_LITERAL 16

// SASS: the sum of `reg`, the uniform register `index` and `value.integer`. A register with a count
// of 0 is absent. `detail` is one of `GPUISA_BRACKET_*`, plus 256 times the number in the first of
// two brackets: a bank, or a uniform register.
#define GPUISA_OPERAND_ADDRESS 22

// SASS: the name in `value.bits`, one of `GPUISA_SASS_KEYWORD_*`.
#define GPUISA_OPERAND_KEYWORD 17

// SASS: the `value.bits` of a 16-bit float.
#define GPUISA_OPERAND_FLOAT16 18

// SASS: the `value.bits` of a 16-bit float with 8 bits of exponent.
#define GPUISA_OPERAND_BFLOAT16 19

// SASS: the high word of a 64-bit float, in `value.bits`.
#define GPUISA_OPERAND_FLOAT64_HIGH 20

// SASS: the `value.bits` of a number, a branch's offset or a float that needs more than 32.
#define GPUISA_OPERAND_WIDE 21

// AMD, to build with: the hardware register `detail`, one of `GPUISA_HW_REG_*`. The low half of
// `value.bits` is the first bit, and the high half is how many.
#define GPUISA_OPERAND_HWREG 23

// AMD, to build with: the message `detail`, one of `GPUISA_MSG_*`, and its stream in `value.bits`.
#define GPUISA_OPERAND_SENDMSG 24

// AMD, to build with: `value.counts`, for each `GPUISA_DEPCTR_*`.
#define GPUISA_OPERAND_DEPCTR 25

// AMD, to build with: a scalar load's offset of `value.integer` bytes, whatever the target counts in.
#define GPUISA_OPERAND_BYTE_OFFSET 26

// `[R2+UR4+0x10]`
#define GPUISA_BRACKET_MEMORY 0

// `c[bank][R2+0x10]`
#define GPUISA_BRACKET_CONSTANT 1

// `cx[UR4][R2+0x10]`
#define GPUISA_BRACKET_BINDLESS 2

// `a[R2+0x10]`
#define GPUISA_BRACKET_ATTRIBUTE 3

// `desc[UR4][R2.64+0x10]`, or `desc[UR4]` where there is no `reg`
#define GPUISA_BRACKET_DESCRIPTOR 4

// The same where nvdisasm does not print the descriptor.
#define GPUISA_BRACKET_HIDDEN 5

// `gdesc[UR4]`
#define GPUISA_BRACKET_MATRIX 6

// `idesc[UR4]`
#define GPUISA_BRACKET_INSTRUCTION 7

// `tmem[UR4+0x10]`
#define GPUISA_BRACKET_TENSOR 8

// Negated: -v1. It applies after `GPUISA_ABS`.
#define GPUISA_NEG 1

// The absolute value: |v1|.
#define GPUISA_ABS 2

// Sign-extended: sext(v1).
#define GPUISA_SEXT 4

// The high 16 bits: v1.h, or R1.H1.
#define GPUISA_HIGH 8

// Inverted: !P0.
#define GPUISA_NOT 16

// SASS: kept in the operand cache: R1.reuse.
#define GPUISA_REUSE 32

// SASS: these bits hold one of `GPUISA_SASS_SUFFIX_*`, times 256. .H1 is `GPUISA_HIGH` instead.
#define GPUISA_SUFFIX_MASK 65280

// AMD, to build with: puts a number in the literal even where an inline constant would do.
#define GPUISA_AS_LITERAL 65536

// vmcnt
#define GPUISA_COUNTER_VM 0

// expcnt
#define GPUISA_COUNTER_EXP 1

// lgkmcnt
#define GPUISA_COUNTER_LGKM 2

// vscnt or storecnt. Before gfx10, vmcnt counts stores.
#define GPUISA_COUNTER_STORE 3

// In place of a count: the counter is not waited for.
#define GPUISA_NO_WAIT 255

// In place of a barrier's number: none is set.
#define GPUISA_NO_BARRIER 255

// No instruction is longer than this many bytes.
#define GPUISA_MAX_LENGTH 32

// No instruction has more operands than this, in both of its operations.
#define GPUISA_MAX_OPERANDS 12

// Execution goes to the next instruction.
#define GPUISA_FLOW_NEXT 0

// To the branch target.
#define GPUISA_FLOW_BRANCH 1

// To the branch target or the next instruction.
#define GPUISA_FLOW_CONDITIONAL_BRANCH 2

// To an address in registers.
#define GPUISA_FLOW_INDIRECT_BRANCH 3

// To the branch target, saving the return address.
#define GPUISA_FLOW_CALL 4

// To an address in registers, saving the return address.
#define GPUISA_FLOW_INDIRECT_CALL 5

// To the trap handler.
#define GPUISA_FLOW_TRAP 6

// Nowhere: the program ends.
#define GPUISA_FLOW_END 7

// To an address in registers, or the next instruction.
#define GPUISA_FLOW_CONDITIONAL_INDIRECT_BRANCH 8

// Nowhere, or to the next instruction.
#define GPUISA_FLOW_CONDITIONAL_END 9

// No more modifiers than this can be given at once.
#define GPUISA_MAX_MODIFIERS 32

// Takes a form of `encoding`, even where another is shorter.
#define GPUISA_WITH_ENCODING 1

// AMD: `paired_opcode` is the second operation of VOPD.
#define GPUISA_WITH_PAIRED 2

// SASS: runs the instruction only where `guard` holds.
#define GPUISA_WITH_GUARD 4

// SASS: gives the `control` bits. The default is slow and safe.
#define GPUISA_WITH_CONTROL 8



// Room for any instruction's text and its NUL, with a label of up to 127 bytes.
#define GPUISA_TEXT_SIZE 512

// In place of a text's length: it ends at its NUL.
#define GPUISA_NUL_TERMINATED SIZE_MAX

// Prints what llvm-mc or nvdisasm prints, spacing aside.
#define GPUISA_STYLE_VENDOR 0

// Adds all that vendor text loses, so that it parses back to the same bytes.
#define GPUISA_STYLE_EXACT 1

// Prints low halves as llvm-mc does for the target.
#define GPUISA_TRUE16_DEFAULT 0

// Prints them as v1.l.
#define GPUISA_TRUE16_ON 1

// Prints them as v1.
#define GPUISA_TRUE16_OFF 2

// A literal holds only the high word of a 64-bit float, and the low word was not zero.
#define GPUISA_WARNING_LOW_WORD_LOST 1

// The SASS text gave no control bits, and got the slow, safe default.
#define GPUISA_WARNING_DEFAULT_CONTROL 2

// A bit of `access`: the old value matters.
#define GPUISA_READ 1

// A bit of `access`: the value can change.
#define GPUISA_WRITE 2

// Data comes from memory.
#define GPUISA_MEMORY_LOAD 1

// Data goes to memory.
#define GPUISA_MEMORY_STORE 2

// Both, in one step.
#define GPUISA_MEMORY_ATOMIC 3

// Global, shared or private, as the address decides: AMD's flat, and NVIDIA's generic.
#define GPUISA_SPACE_FLAT 1

// The device's memory, by address.
#define GPUISA_SPACE_GLOBAL 2

// A workgroup's own: AMD's LDS, and NVIDIA's shared memory.
#define GPUISA_SPACE_SHARED 3

// A lane's own: AMD's scratch, and NVIDIA's local memory.
#define GPUISA_SPACE_PRIVATE 4

// Through AMD's scalar cache, or in one of NVIDIA's constant banks.
#define GPUISA_SPACE_CONSTANT 5

// Through a buffer descriptor.
#define GPUISA_SPACE_BUFFER 6

// An image, a texture or a surface.
#define GPUISA_SPACE_IMAGE 7

// AMD's global data share.
#define GPUISA_SPACE_GDS 8

// NVIDIA's tensor memory.
#define GPUISA_SPACE_TENSOR 9

// The bits pick the operation.
#define GPUISA_ROLE_OPCODE 1

// They pick the second operation of VOPD.
#define GPUISA_ROLE_PAIRED_OPCODE 2

// They have one value in this form.
#define GPUISA_ROLE_FIXED 3

// The vendor's tools accept any value, and do not print it.
#define GPUISA_ROLE_IGNORED 4

// They hold a `part` of the operand whose index is `subject`.
#define GPUISA_ROLE_OPERAND 5

// They hold the modifier `subject`.
#define GPUISA_ROLE_MODIFIER 6

// AMD: they hold the literal.
#define GPUISA_ROLE_LITERAL 7

// SASS: they hold a `part` of the guard.
#define GPUISA_ROLE_GUARD 8

// SASS: they hold the control field `subject`, one of `GPUISA_CONTROL_*`.
#define GPUISA_ROLE_CONTROL 9

// An operand's register or number.
#define GPUISA_PART_VALUE 1

// One `flag`.
#define GPUISA_PART_FLAG 2

// Whether the operand is there, and not off.
#define GPUISA_PART_ENABLE 3

// A constant's bank, or the register that names it.
#define GPUISA_PART_BANK 4

// The offset of a constant or an address.
#define GPUISA_PART_OFFSET 5

// A second register in an address.
#define GPUISA_PART_INDEX 6

// The descriptor of an address.
#define GPUISA_PART_DESCRIPTOR 7

// A suffix that picks a part, a size or a scale.
#define GPUISA_PART_SELECTOR 8

// The stall.
#define GPUISA_CONTROL_STALL 1

// The bit that is clear when the instruction yields.
#define GPUISA_CONTROL_YIELD 2

// The write barrier.
#define GPUISA_CONTROL_WRITE_BARRIER 3

// The read barrier.
#define GPUISA_CONTROL_READ_BARRIER 4

// The barriers to wait for.
#define GPUISA_CONTROL_WAIT_MASK 5

// Nothing is in flight.
#define GPUISA_START_KERNEL 0

// As the compilers let a caller leave it: any load may be in flight, and no wait state is owed.
#define GPUISA_START_FUNCTION 1

// AMD: a wait for a counter is missing. The amount is the highest count that will do.
#define GPUISA_HAZARD_WAIT 1

// AMD: as many wait states as the amount.
#define GPUISA_HAZARD_WAIT_STATES 2

// AMD: an instruction that keeps the two apart, as many times as the amount.
#define GPUISA_HAZARD_ERRATUM 3

// SASS: a wait for the barrier whose number is the amount.
#define GPUISA_HAZARD_BARRIER 4

// SASS: any barrier on the earlier instruction, which can finish at any time.
#define GPUISA_HAZARD_NO_BARRIER 5

// SASS: as many cycles of stall as the amount.
#define GPUISA_HAZARD_STALL 6

// SASS: a .reuse keeps a value that has changed since.
#define GPUISA_HAZARD_REUSE 7

// No more labels than this can be shared with one text.
#define GPUISA_MAX_NAMED_LABELS 32

// The size of a kernel descriptor in bytes, which is also its alignment in a code object.
#define GPUISA_KERNEL_DESCRIPTOR_SIZE 64

// `GPUISA_OK`, or one of `GPUISA_ERROR_*`. Later releases may add more.
typedef uint32_t gpuisa_status;

// A chip and its modes: one of `GPUISA_TARGET_*`, perhaps with `| GPUISA_WAVE64`.
typedef uint32_t gpuisa_target;

// Why a call failed, and where. A call that succeeds leaves it alone.
typedef struct gpuisa_error {
  // What the call returned.
  gpuisa_status status;
  // The size of the instruction at fault where its format tells it, or else 0.
  uint32_t length;
  // The index of the operand at fault, or `GPUISA_NONE`.
  uint32_t operand;
  // The modifier at fault, or `GPUISA_NONE`.
  uint32_t modifier;
  // The label at fault, or `GPUISA_NONE`.
  uint32_t label;
  // The first byte of the text that is at fault, or `GPUISA_NONE`.
  uint32_t span_start;
  // The byte behind the last, or `GPUISA_NONE`.
  uint32_t span_end;
  // Zero.
  uint32_t reserved[7];
  // A sentence for people.
  char message[GPUISA_MESSAGE_SIZE];
} gpuisa_error;

// What sets a target apart.
typedef struct gpuisa_target_info {
  // One of `GPUISA_VENDOR_*`.
  uint32_t vendor;
  // 32 or 64.
  uint32_t wave_size;
  // The multiple of bytes that every instruction's address and length are.
  uint32_t instruction_alignment;
  // Zero.
  uint32_t reserved[5];
} gpuisa_target_info;

// An operation, such as `GPUISA_V_ADD_F32` or `GPUISA_SASS_F2FP`.
typedef uint32_t gpuisa_opcode;

// A setting of a whole instruction, such as `GPUISA_MODIFIER_GLC` or `GPUISA_SASS_MODIFIER_RELU`.
typedef uint32_t gpuisa_modifier;

// A kind of form, such as `GPUISA_ENCODING_VOP3`.
typedef uint32_t gpuisa_encoding;

// One instruction, as decoding, building or parsing gives it. It may be copied and kept. Functions
// go by `target`, `length` and `bytes` alone; the other fields are there to be read.
typedef struct gpuisa_instruction {
  // The target that it is for.
  gpuisa_target target;
  // Its operation; the first of the two in VOPD.
  gpuisa_opcode opcode;
  // The second operation of VOPD, or `GPUISA_NONE`.
  gpuisa_opcode paired_opcode;
  // The kind of its form.
  gpuisa_encoding encoding;
  // Its size in bytes.
  uint8_t length;
  // One of `GPUISA_FLOW_*`.
  uint8_t flow;
  // How many operands it has.
  uint8_t operand_count;
  // How many of those, the last, are the second operation's.
  uint8_t paired_operand_count;
  // After parsing, one of `GPUISA_WARNING_*`; or 0.
  uint8_t warning;
  // Zero.
  uint8_t reserved[11];
  // Its code, and then zeros.
  uint8_t bytes[GPUISA_MAX_LENGTH];
} gpuisa_instruction;

// Consecutive registers of one file. v[4:7] is four from 4, and vcc_hi is one from 1.
typedef struct gpuisa_register {
  // One of `GPUISA_FILE_*`.
  uint8_t file;
  // How many. To build with, 0 is a lane mask: one register in wave32, and two in wave64.
  uint8_t count;
  // The number of the first.
  uint16_t first;
} gpuisa_register;

// The part of an operand that its kind picks.
typedef union gpuisa_value {
  // A bit pattern.
  uint64_t bits;
  // A signed number.
  int64_t integer;
  // A float.
  double real;
  // For each counter its count, and `GPUISA_NO_WAIT` in all other places.
  uint8_t counts[8];
  // A list of registers.
  const struct gpuisa_register *registers;
} gpuisa_value;

// One operand. The functions of gpuisa/operands.h make them, and one that is read from an
// instruction builds the same operand again.
typedef struct gpuisa_operand {
  // One of `GPUISA_OPERAND_*`, which tells what the other fields mean. Later releases may add more.
  uint16_t kind;
  // A small number that goes with the value.
  uint16_t detail;
  // `GPUISA_NEG` and the like.
  uint32_t flags;
  // Its registers.
  struct gpuisa_register reg;
  // Its second registers, in a kind that has them.
  struct gpuisa_register index;
  // Its number.
  union gpuisa_value value;
} gpuisa_operand;

// A modifier and its value. A flag takes 1 or 0.
typedef struct gpuisa_setting {
  // Which one.
  gpuisa_modifier modifier;
  // Its value. One that text spells by name has the value of its field.
  int32_t value;
} gpuisa_setting;

// SASS: the predicate that decides whether a thread runs an instruction.
typedef struct gpuisa_guard {
  // P0 to P6, or PT, which is P7.
  struct gpuisa_register predicate;
  // 1 to run where the predicate does not hold, or else 0.
  uint32_t negated;
} gpuisa_guard;

// SASS: how an instruction is scheduled. A barrier of 0 is barrier 0, so start from `GPUISA_CONTROL_INIT`
// or `gpuisa_stalling`, and not from zeros.
typedef struct gpuisa_control {
  // The cycles until the warp's next instruction may issue, up to 15.
  uint8_t stall;
  // 1 if the scheduler may turn to another warp, or else 0.
  uint8_t yields;
  // The barrier that is held until the result is written, or `GPUISA_NO_BARRIER`.
  uint8_t write_barrier;
  // The barrier that is held until the sources are read, or `GPUISA_NO_BARRIER`.
  uint8_t read_barrier;
  // A bit for each of the six barriers that it waits for.
  uint8_t wait_mask;
  // Zero.
  uint8_t reserved[3];
} gpuisa_control;

// What an instruction has beside its opcode and operands. All zeros is nothing.
typedef struct gpuisa_options {
  // The modifiers to set. One that is left out takes its default.
  const struct gpuisa_setting *modifiers;
  // How many they are.
  size_t modifier_count;
  // Which of the next fields count: `GPUISA_WITH_*`.
  uint32_t given;
  // The kind of form.
  gpuisa_encoding encoding;
  // The second operation.
  gpuisa_opcode paired_opcode;
  // How many of the operands, the last, are the second operation's.
  uint32_t paired_operand_count;
  // The guard.
  struct gpuisa_guard guard;
  // The control bits.
  struct gpuisa_control control;
  // Zero.
  uint32_t reserved[4];
} gpuisa_options;

// What `gpuisa_scan` finds out.
typedef struct gpuisa_scan_result {
  // The operation; the first of the two in VOPD.
  gpuisa_opcode opcode;
  // The instruction's size in bytes.
  uint8_t length;
  // One of `GPUISA_FLOW_*`.
  uint8_t flow;
  // Zero.
  uint8_t reserved[10];
} gpuisa_scan_result;

// An instruction with all its parts, as `gpuisa_decode_parts` gives it.
typedef struct gpuisa_parts {
  // What `gpuisa_decode` gives.
  struct gpuisa_instruction instruction;
  // The first `instruction.operand_count` are its operands. The others are left as they were.
  struct gpuisa_operand operands[GPUISA_MAX_OPERANDS];
  // The first `modifier_count` are each modifier of an AMD form, or those that are set in SASS.
  struct gpuisa_setting modifiers[GPUISA_MAX_MODIFIERS];
  // How many they are.
  size_t modifier_count;
  // SASS: its guard. Otherwise zeros.
  struct gpuisa_guard guard;
  // SASS: its control bits. Otherwise zeros.
  struct gpuisa_control control;
  // Zero.
  uint32_t reserved[8];
} gpuisa_parts;

// How to print. All zeros is vendor style, at address 0.
typedef struct gpuisa_print_options {
  // One of `GPUISA_STYLE_*`.
  uint32_t style;
  // One of `GPUISA_TRUE16_*`.
  uint32_t true16;
  // Where the instruction is. SASS prints branch targets as addresses.
  uint64_t address;
  // What to print in place of the branch target, or null.
  const char *label;
  // Zero.
  uint32_t reserved[4];
} gpuisa_print_options;

// What a name in an expression stands for.
typedef struct gpuisa_symbol {
  // Its value.
  int64_t value;
  // The name.
  const char *name;
  // 0 for a number. 1 for an address, which a branch aims at and any other AMD operand takes as
  // a literal.
  uint32_t is_address;
  // Zero.
  uint32_t reserved;
} gpuisa_symbol;

// How to parse. All zeros is at address 0, without symbols.
typedef struct gpuisa_parse_options {
  // Where the instruction will be.
  uint64_t address;
  // The names that the text may use.
  const struct gpuisa_symbol *symbols;
  // How many they are.
  size_t symbol_count;
  // Zero.
  uint32_t reserved[4];
} gpuisa_parse_options;

// How an instruction uses one of its operands.
typedef struct gpuisa_operand_info {
  // The size in bits of its value in one lane, or of the field of a number that has its own.
  // Where the bytes do not hold it, it is an upper bound.
  uint16_t width;
  // `GPUISA_READ`, `GPUISA_WRITE` or both.
  uint8_t access;
  // 1 if a mode can make it stand for other registers than it names.
  uint8_t is_redirectable;
  // Zero.
  uint32_t reserved[3];
} gpuisa_operand_info;

// Consecutive registers that an instruction reads, writes or both.
typedef struct gpuisa_register_use {
  // The registers.
  struct gpuisa_register reg;
  // The index of the operand that names them, or `GPUISA_NONE` for an implicit use.
  uint32_t operand;
  // `GPUISA_READ`, `GPUISA_WRITE` or both.
  uint8_t access;
  // 1 if they are written whatever the state of the wave, and 0 if a guard, `exec` or a mode can keep that
  // from happening. The old value is dead only if this is 1 and `access` has no `GPUISA_READ`.
  uint8_t must_write;
  // Zero.
  uint8_t reserved[6];
} gpuisa_register_use;

// What an instruction does to memory.
typedef struct gpuisa_memory_access {
  // One of `GPUISA_MEMORY_*`.
  uint8_t operation;
  // One of `GPUISA_SPACE_*`.
  uint8_t space;
  // For a copy, the space at its other end: a load stores there, and a store loads from there. Otherwise 0.
  uint8_t other_end;
  // Zero.
  uint8_t reserved[13];
} gpuisa_memory_access;

// A run of an instruction's bits with one meaning. A value that is split has one for each run.
typedef struct gpuisa_field {
  // What the bits hold.
  uint64_t value;
  // A number that goes with the role, or 0.
  uint32_t subject;
  // With `GPUISA_PART_FLAG`, which one: `GPUISA_NEG` or the like.
  uint32_t flag;
  // The lowest bit. Bit 0 is the lowest of the first byte.
  uint16_t start;
  // How many bits.
  uint8_t width;
  // How many lower bits of the same value stand in other fields.
  uint8_t shift;
  // One of `GPUISA_ROLE_*`.
  uint8_t role;
  // One of `GPUISA_PART_*`, or 0.
  uint8_t part;
  // Zero.
  uint8_t reserved[10];
} gpuisa_field;

// Room for one label.
typedef uint32_t gpuisa_label_slot;

// Writes instructions one after the other, and aims branches at labels. Its fields are there to be
// read.
//
// A call that fails writes no code. The first failure stays in `error`, and `gpuisa_finish` returns
// it, so one check at the end is enough. To try something else after a failure, set `error.status`
// back to `GPUISA_OK`.
typedef struct gpuisa_assembler {
  // The buffer, or null if it only measures.
  uint8_t *code;
  // The buffer's size.
  size_t capacity;
  // The number of bytes so far, and so the offset of the next instruction.
  size_t length;
  // Room for the labels.
  gpuisa_label_slot *slots;
  // For how many.
  size_t slot_count;
  // The target that it writes for.
  gpuisa_target target;
  // One of `GPUISA_WARNING_*`, from the last `gpuisa_emit_text` that had any; or 0.
  uint32_t warning;
  // The library's own.
  uint32_t reserved[6];
  // The first failure.
  struct gpuisa_error error;
} gpuisa_assembler;

// A place in an assembler's code, which a branch can name before or after it is known.
typedef uint32_t gpuisa_label;

// A name that a text may use for a label.
typedef struct gpuisa_named_label {
  // The name.
  const char *name;
  // The label.
  gpuisa_label label;
} gpuisa_named_label;

// What is in flight at one place in the code. It may be copied.
typedef struct gpuisa_tracker {
  // The library's own.
  uint64_t reserved[768];
} gpuisa_tracker;

// An instruction that comes too soon behind another.
typedef struct gpuisa_hazard {
  // What is missing: one of `GPUISA_HAZARD_*`. Later releases may add more.
  uint8_t kind;
  // How much.
  uint8_t amount;
  // Zero.
  uint8_t reserved[6];
  // The place that the earlier instruction was given, or `GPUISA_NONE`.
  uint32_t producer;
  // The registers that the two share. Their count is 0 if there are none.
  struct gpuisa_register shared;
} gpuisa_hazard;

// Code to change: a whole function, or several. The caller fills it in.
//
// Each function takes the offset of an instruction. A change either succeeds or leaves every byte
// as it was. Setting one field changes only that field's bits and no other operand's meaning, and
// succeeds whenever the result is legal in the same form and length.
typedef struct gpuisa_patcher {
  // The code.
  uint8_t *code;
  // Its size.
  size_t size;
  // Where it runs. Branch targets and trampolines are given by their addresses.
  uint64_t address;
  // The target that it is for.
  gpuisa_target target;
  // Zero.
  uint32_t reserved[5];
} gpuisa_patcher;

// What runs when execution comes to a diverted instruction: whole, legal instructions. A branch in
// `before` or `after` must stay within it, or aim at its end.
typedef struct gpuisa_detour {
  // The code that runs before the instruction.
  const uint8_t *before;
  // Its size.
  size_t before_size;
  // The code that runs after it, which a branch that is taken does not reach.
  const uint8_t *after;
  // Its size.
  size_t after_size;
  // 1 to run `after` in place of the instruction, with no `before`; or else 0.
  uint32_t drops_original;
  // Zero.
  uint32_t reserved[5];
} gpuisa_detour;

// The caller's space for trampolines.
typedef struct gpuisa_trampolines {
  // The space.
  uint8_t *space;
  // Its size.
  size_t size;
  // Where it will run.
  uint64_t address;
  // How many bytes are taken. Each diversion adds to it.
  size_t length;
  // Zero.
  uint32_t reserved[4];
} gpuisa_trampolines;

// AMD: how many registers of each file some code needs: one more than the highest that it names.
typedef struct gpuisa_register_counts {
  // Vector registers.
  uint16_t vgprs;
  // Accumulator registers.
  uint16_t agprs;
  // Scalar registers, without the following.
  uint16_t sgprs;
  // 1 if it uses vcc, or else 0.
  uint8_t vcc;
  // 1 if it uses flat_scratch, or else 0.
  uint8_t flat_scratch;
  // Zero.
  uint32_t reserved[2];
} gpuisa_register_counts;

// AMD: a kernel descriptor. To read one from a code object, fill in both members.
typedef struct gpuisa_descriptor {
  // Its bytes, as a code object holds them.
  uint8_t bytes[GPUISA_KERNEL_DESCRIPTOR_SIZE];
  // The chip that it is for.
  gpuisa_target target;
} gpuisa_descriptor;

// AMD: what a descriptor says besides its fields.
typedef struct gpuisa_descriptor_info {
  // How far the kernel's first instruction is from the descriptor, in bytes.
  int64_t entry_offset;
  // The target to decode the kernel for: the chip, in the kernel's wave size.
  gpuisa_target target;
  // How many vector registers it grants. Where AGPRs share their file, those count too.
  uint32_t vgprs;
  // How many scalar registers it grants, or `GPUISA_NONE` where a wave has them all.
  uint32_t sgprs;
  // Zero.
  uint32_t reserved[3];
} gpuisa_descriptor_info;

// A field of a descriptor, such as `GPUISA_DESCRIPTOR_KERNARG_SIZE`.
typedef uint32_t gpuisa_descriptor_field;

// Success.
#define GPUISA_OK 0

// The bytes end within an instruction.
#define GPUISA_ERROR_TRUNCATED 1

// No instruction of the target starts with these bits.
#define GPUISA_ERROR_UNKNOWN_OPCODE 2

// The opcode is known, but a field holds a value that has no meaning.
#define GPUISA_ERROR_ILLEGAL_FIELD 3

// A buffer is too short.
#define GPUISA_ERROR_BUFFER_TOO_SMALL 4

// There is no such target, or its family is not built in.
#define GPUISA_ERROR_UNKNOWN_TARGET 5

// No target has this mnemonic.
#define GPUISA_ERROR_UNKNOWN_MNEMONIC 6

// The target lacks this instruction, or this encoding of it.
#define GPUISA_ERROR_NOT_ON_TARGET 7

// There are too few or too many operands.
#define GPUISA_ERROR_OPERAND_COUNT 8

// An operand is of the wrong kind or width, or does not fit.
#define GPUISA_ERROR_BAD_OPERAND 9

// A modifier is unknown, missing, repeated, or does not fit.
#define GPUISA_ERROR_BAD_MODIFIER 10

// Every field fits, but together they break a rule.
#define GPUISA_ERROR_BROKEN_RULE 11

// The text is malformed.
#define GPUISA_ERROR_SYNTAX 12

// The text names a symbol that is not known.
#define GPUISA_ERROR_UNKNOWN_SYMBOL 13

// A branch aims at a label that was never bound.
#define GPUISA_ERROR_UNBOUND_LABEL 14

// A label is bound twice, is not this assembler's, or stands where no branch target can.
#define GPUISA_ERROR_BAD_LABEL 15

// A branch cannot reach its target.
#define GPUISA_ERROR_OUT_OF_REACH 16

// A patch would change the instruction's length or needs more bytes than it has, padding is no
// whole number of no-ops, or a value is too large for a descriptor's field.
#define GPUISA_ERROR_DOES_NOT_FIT 17

// No instruction starts at this offset, or the one that does cannot take this kind of patch.
#define GPUISA_ERROR_BAD_SITE 18

// A pointer is null, a number or a count is out of range, or a reserved field is not zero.
#define GPUISA_ERROR_BAD_ARGUMENT 256

// There is no such thing: no match, no branch target, no memory access, no name.
#define GPUISA_ERROR_NOT_FOUND 257

// The library was built without text.
#define GPUISA_ERROR_NO_TEXT 258

// The library was built without the tracker.
#define GPUISA_ERROR_NO_TRACKER 259

// Waves of 64 lanes, on a chip that defaults to 32.
#define GPUISA_WAVE64 65536

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library, in the form of `GPUISA_VERSION`.
uint32_t gpuisa_version(void);

// What a status means, in a few words that last as long as the program. It is never null.
const char *gpuisa_status_message(gpuisa_status status);

// The target that its vendor spells so: "gfx1100", "tonga", "gfx801:xnack-", "sm_90a".
gpuisa_status gpuisa_target_from_name(const char *name,
                                      gpuisa_target *target,
                                      struct gpuisa_error *error);

// The chip that an ELF header's flags name: by EF_AMDGPU_MACH, or by a cubin's SM number.
gpuisa_status gpuisa_target_from_elf(uint32_t vendor,
                                     uint32_t number,
                                     gpuisa_target *target,
                                     struct gpuisa_error *error);

// The e_flags of an ELF file for the target: of a code object of version 4 or later, or of a cubin as
// CUDA 13 writes it.
gpuisa_status gpuisa_target_elf_flags(gpuisa_target target,
                                      uint32_t *flags);

// Describes a target.
gpuisa_status gpuisa_describe_target(gpuisa_target target, struct gpuisa_target_info *info);

// Lists every chip whose family is built in.
gpuisa_status gpuisa_targets(gpuisa_target *targets, size_t capacity, size_t *count);

// Lists those of them that have an opcode.
gpuisa_status gpuisa_opcode_targets(gpuisa_opcode opcode,
                                    gpuisa_target *targets,
                                    size_t capacity,
                                    size_t *count);

// Whether the target is built in, and has the opcode.
bool gpuisa_supports(gpuisa_target target, gpuisa_opcode opcode);

// The chip's name, without modes.
gpuisa_status gpuisa_target_name(gpuisa_target target, char *text, size_t capacity, size_t *length);

// How a target spells an opcode. None is found in a library without text.
gpuisa_status gpuisa_opcode_name(gpuisa_target target,
                                 gpuisa_opcode opcode,
                                 char *text,
                                 size_t capacity,
                                 size_t *length);

// A modifier's name in assembly text.
gpuisa_status gpuisa_modifier_name(gpuisa_modifier modifier,
                                   char *text,
                                   size_t capacity,
                                   size_t *length);

// The vendor's name for an encoding.
gpuisa_status gpuisa_encoding_name(gpuisa_encoding encoding,
                                   char *text,
                                   size_t capacity,
                                   size_t *length);

// The name in assembly text of one of `GPUISA_FILE_*`.
gpuisa_status gpuisa_register_file_name(uint32_t file, char *text, size_t capacity, size_t *length);

// Writes an instruction's bytes: all of them, or none if they do not fit. `length` gets their number.
gpuisa_status gpuisa_encode(const struct gpuisa_instruction *instruction,
                            uint8_t *code,
                            size_t capacity,
                            size_t *length);

// Checks the rules across fields, such as the constant bus limit and SASS's control bits.
gpuisa_status gpuisa_validate(const struct gpuisa_instruction *instruction,
                              struct gpuisa_error *error);

// Clears the bits that the vendor's tools accept and do not print.
gpuisa_status gpuisa_make_canonical(struct gpuisa_instruction *instruction);

// Lists the operands, in the order of the text.
gpuisa_status gpuisa_operands(const struct gpuisa_instruction *instruction,
                              struct gpuisa_operand *operands,
                              size_t capacity,
                              size_t *count);

// Lists each modifier that the form has, with its value.
gpuisa_status gpuisa_modifiers(const struct gpuisa_instruction *instruction,
                               struct gpuisa_setting *settings,
                               size_t capacity,
                               size_t *count);

// The value of one modifier, if the form has it.
gpuisa_status gpuisa_get_modifier(const struct gpuisa_instruction *instruction,
                                  gpuisa_modifier modifier,
                                  int32_t *value);

// SASS: the guard.
gpuisa_status gpuisa_get_guard(const struct gpuisa_instruction *instruction,
                               struct gpuisa_guard *guard);

// SASS: the control bits.
gpuisa_status gpuisa_get_control(const struct gpuisa_instruction *instruction,
                                 struct gpuisa_control *control);

// Builds the shortest form that holds these operands and is legal. `options` may be null.
gpuisa_status gpuisa_build(gpuisa_target target,
                           gpuisa_opcode opcode,
                           const struct gpuisa_operand *operands,
                           size_t count,
                           const struct gpuisa_options *options,
                           struct gpuisa_instruction *instruction,
                           struct gpuisa_error *error);

// Finds the length, opcode and flow of the instruction that `code` starts with. It agrees with
// `gpuisa_decode` wherever that succeeds, and fails in the same way, but does not look for
// illegal fields.
gpuisa_status gpuisa_scan(gpuisa_target target,
                          const uint8_t *code,
                          size_t size,
                          struct gpuisa_scan_result *result,
                          struct gpuisa_error *error);

// Decodes the instruction that `code` starts with. It does not validate, because a debugger must
// show what is there.
//
// For bytes that are truncated, unknown or illegal, the opcode is `GPUISA_NONE`, and `length`
// says how many to pass over to keep one's place. That is 0 only for no bytes or a bad argument.
gpuisa_status gpuisa_decode(gpuisa_target target,
                            const uint8_t *code,
                            size_t size,
                            struct gpuisa_instruction *instruction,
                            struct gpuisa_error *error);

// Decodes as `gpuisa_decode` does, and gives the operands, the modifiers, the guard and the control bits
// in the same call. Bytes that do not decode have none of those.
gpuisa_status gpuisa_decode_parts(gpuisa_target target,
                                  const uint8_t *code,
                                  size_t size,
                                  struct gpuisa_parts *parts,
                                  struct gpuisa_error *error);

// Scans into `results` or decodes into `instructions`, until the code ends or there are `capacity` of them.
// The other array is null. `count` gets their number, and `length` that of the bytes which they cover.
//
// Bytes that do not decode are an item too, with the opcode `GPUISA_NONE`, and are no failure.
gpuisa_status gpuisa_decode_run(gpuisa_target target,
                                const uint8_t *code,
                                size_t size,
                                struct gpuisa_scan_result *results,
                                struct gpuisa_instruction *instructions,
                                size_t capacity,
                                size_t *count,
                                size_t *length);

// Prints an instruction. `options` may be null.
gpuisa_status gpuisa_print(const struct gpuisa_instruction *instruction,
                           const struct gpuisa_print_options *options,
                           char *text,
                           size_t capacity,
                           size_t *length);

// Parses and validates one instruction in either style, which a comment may follow. `options` may
// be null.
gpuisa_status gpuisa_parse(gpuisa_target target,
                           const char *text,
                           size_t length,
                           const struct gpuisa_parse_options *options,
                           struct gpuisa_instruction *instruction,
                           struct gpuisa_error *error);

// How an instruction uses the operand at `index`.
gpuisa_status gpuisa_describe_operand(const struct gpuisa_instruction *instruction,
                                      size_t index,
                                      struct gpuisa_operand_info *info);

// Lists the registers that it touches: those of its operands in order, and then the implicit ones,
// such as exec, vcc, scc, m0 and a guard. Those that hold nothing (null, RZ, PT) are left out.
gpuisa_status gpuisa_registers(const struct gpuisa_instruction *instruction,
                               struct gpuisa_register_use *uses,
                               size_t capacity,
                               size_t *count);

// What it does to memory, if it is a load, a store, an atomic or a copy.
gpuisa_status gpuisa_memory(const struct gpuisa_instruction *instruction,
                            struct gpuisa_memory_access *access);

// Where it branches to, if it has a branch operand and stands at `address`.
gpuisa_status gpuisa_branch_target(const struct gpuisa_instruction *instruction,
                                   uint64_t address,
                                   uint64_t *destination);

// Lists its fields, from bit 0 up. Each bit is in exactly one.
gpuisa_status gpuisa_fields(const struct gpuisa_instruction *instruction,
                            struct gpuisa_field *fields,
                            size_t capacity,
                            size_t *count);

// Starts an assembler that writes to `code`, with a label for each of `slots`.
//
// With a null `code` and no capacity it only measures: it finds the length, and every error but a
// forward branch that is out of reach.
gpuisa_status gpuisa_assembler_init(struct gpuisa_assembler *assembler,
                                    gpuisa_target target,
                                    uint8_t *code,
                                    size_t capacity,
                                    gpuisa_label_slot *slots,
                                    size_t slot_count);

// Makes a label, to bind later. If that fails, `label` gets `GPUISA_NONE`.
gpuisa_status gpuisa_new_label(struct gpuisa_assembler *assembler, gpuisa_label *label);

// Puts a label at the next instruction, and aims the branches that wait for it.
gpuisa_status gpuisa_bind(struct gpuisa_assembler *assembler, gpuisa_label label);

// The offset of a label, once it is bound.
gpuisa_status gpuisa_label_offset(const struct gpuisa_assembler *assembler,
                                  gpuisa_label label,
                                  size_t *offset);

// Appends what `gpuisa_build` would make. A branch target may be a label.
gpuisa_status gpuisa_emit(struct gpuisa_assembler *assembler,
                          gpuisa_opcode opcode,
                          const struct gpuisa_operand *operands,
                          size_t count,
                          const struct gpuisa_options *options);

// Appends an instruction as it is, without validating it. A branch keeps its distance.
gpuisa_status gpuisa_emit_instruction(struct gpuisa_assembler *assembler,
                                      const struct gpuisa_instruction *instruction);

// AMD: appends the instructions that wait for `counts` on the assembler's target. Up to gfx9 that is one
// s_waitcnt. Then stores have an instruction of their own, and from gfx12 on so has each kind of operation.
gpuisa_status gpuisa_emit_wait(struct gpuisa_assembler *assembler,
                               struct gpuisa_operand counts);

// Appends data, or code that is already encoded.
gpuisa_status gpuisa_emit_bytes(struct gpuisa_assembler *assembler,
                                const uint8_t *bytes,
                                size_t size);

// Appends instructions from text in either style, one on each line. It stops at the first line that
// fails, and keeps those before.
//
// A line that starts with "name:" binds a label, and a branch may name one. `labels` gives names to
// labels that the text shares with other code. Any other name is the text's own, and takes a slot.
gpuisa_status gpuisa_emit_text(struct gpuisa_assembler *assembler,
                               const char *text,
                               size_t length,
                               const struct gpuisa_named_label *labels,
                               size_t label_count);

// Appends no-ops up to the next multiple of `alignment`, a power of two.
gpuisa_status gpuisa_align(struct gpuisa_assembler *assembler, size_t alignment);

// Checks that every label that a branch aims at is bound, and returns the assembler's first failure.
// `length` gets the size of the code.
gpuisa_status gpuisa_finish(struct gpuisa_assembler *assembler,
                            size_t *length);

// Starts a tracker. `start` is one of `GPUISA_START_*`.
gpuisa_status gpuisa_tracker_init(struct gpuisa_tracker *tracker,
                                  gpuisa_target target,
                                  uint32_t start);

// Takes the instruction that runs next, and lists what it comes too soon for. It then goes on as if the cure
// were there, even if the list is too short. Later hazards name the instruction by `place`.
gpuisa_status gpuisa_tracker_step(struct gpuisa_tracker *tracker,
                                  const struct gpuisa_instruction *instruction,
                                  uint32_t place,
                                  struct gpuisa_hazard *hazards,
                                  size_t capacity,
                                  size_t *count);

// Lends an assembler a tracker, which must stay where it is. From then on the assembler puts in the waits,
// no-ops and control bits that the code lacks. A branch needs a label, and bytes go only where nothing runs on.
//
// It also waits for LDS and for stores before a workgroup barrier, and for a load into LDS before LDS is read.
// Cache flushes, fences and SASS's asynchronous groups (LDGSTS, warpgroup matrices, TMA) stay the caller's.
gpuisa_status gpuisa_track(struct gpuisa_assembler *assembler,
                           struct gpuisa_tracker *tracker);

// The offset of the first instruction with this opcode, in either half of VOPD. It passes over what
// does not decode.
gpuisa_status gpuisa_patch_find(const struct gpuisa_patcher *patcher,
                                gpuisa_opcode opcode,
                                size_t *found);

// The same, behind the instruction at `offset`.
gpuisa_status gpuisa_patch_find_after(const struct gpuisa_patcher *patcher,
                                      gpuisa_opcode opcode,
                                      size_t offset,
                                      size_t *found);

// The instruction at `offset`, which has its operands, modifiers and branch target to read.
gpuisa_status gpuisa_patch_get(const struct gpuisa_patcher *patcher,
                               size_t offset,
                               struct gpuisa_instruction *instruction,
                               struct gpuisa_error *error);

// Sets an operand, with its flags. A number takes the place of a literal that no other operand
// shares, even where an inline constant would do. A shared literal keeps its value.
gpuisa_status gpuisa_patch_operand(const struct gpuisa_patcher *patcher,
                                   size_t offset,
                                   size_t index,
                                   const struct gpuisa_operand *operand,
                                   struct gpuisa_error *error);

// Sets a modifier that the form has.
gpuisa_status gpuisa_patch_modifier(const struct gpuisa_patcher *patcher,
                                    size_t offset,
                                    gpuisa_modifier modifier,
                                    int32_t value,
                                    struct gpuisa_error *error);

// AMD: sets one of `GPUISA_COUNTER_*` in s_waitcnt, to a count or to `GPUISA_NO_WAIT`.
gpuisa_status gpuisa_patch_wait_count(const struct gpuisa_patcher *patcher,
                                      size_t offset,
                                      uint32_t counter,
                                      uint32_t count,
                                      struct gpuisa_error *error);

// Aims a branch at `address`.
gpuisa_status gpuisa_patch_branch_target(const struct gpuisa_patcher *patcher,
                                         size_t offset,
                                         uint64_t address,
                                         struct gpuisa_error *error);

// SASS: sets the guard.
gpuisa_status gpuisa_patch_guard(const struct gpuisa_patcher *patcher,
                                 size_t offset,
                                 const struct gpuisa_guard *guard,
                                 struct gpuisa_error *error);

// SASS: reads the control bits of any word, known or not.
gpuisa_status gpuisa_patch_get_control(const struct gpuisa_patcher *patcher,
                                       size_t offset,
                                       struct gpuisa_control *control,
                                       struct gpuisa_error *error);

// SASS: sets them. A word that is not known must only keep the rules that hold for all.
gpuisa_status gpuisa_patch_control(const struct gpuisa_patcher *patcher,
                                   size_t offset,
                                   const struct gpuisa_control *control,
                                   struct gpuisa_error *error);

// Puts `code` in the place of an instruction, and pads it with no-ops. It is whole, legal
// instructions, or none, and a branch in it keeps its distance.
//
// It refuses an offset inside an instruction, an s_clause or an s_getpc_b64 address sequence, and
// mends each s_delay_alu that counts across the site.
gpuisa_status gpuisa_patch_replace(const struct gpuisa_patcher *patcher,
                                   size_t offset,
                                   const uint8_t *code,
                                   size_t size,
                                   struct gpuisa_error *error);

// Puts a branch in the place of an instruction, to a new trampoline that runs `detour` and branches
// back. `address`, which may be null, gets the trampoline's.
//
// It takes the same care as `gpuisa_patch_replace`, and a branch that moves keeps its target. Wait
// states, wait counts, barriers and free registers are the caller's to look after.
gpuisa_status gpuisa_patch_divert(const struct gpuisa_patcher *patcher,
                                  size_t offset,
                                  const struct gpuisa_detour *detour,
                                  struct gpuisa_trampolines *trampolines,
                                  uint64_t *address,
                                  struct gpuisa_error *error);

// AMD: counts the registers that the instructions in `code` name. They must all decode.
gpuisa_status gpuisa_count_registers(gpuisa_target target,
                                     const uint8_t *code,
                                     size_t size,
                                     struct gpuisa_register_counts *counts,
                                     struct gpuisa_error *error);

// AMD: makes a descriptor with llvm-mc's defaults and what the chip needs, for the target's wave size
// and no registers.
gpuisa_status gpuisa_descriptor_init(gpuisa_target target,
                                     struct gpuisa_descriptor *descriptor,
                                     struct gpuisa_error *error);

// AMD: what a descriptor says besides its fields.
gpuisa_status gpuisa_describe_descriptor(const struct gpuisa_descriptor *descriptor,
                                         struct gpuisa_descriptor_info *info);

// AMD: the value of a field. `GPUISA_ERROR_NOT_FOUND` if the target does not have it.
gpuisa_status gpuisa_descriptor_get(const struct gpuisa_descriptor *descriptor,
                                    gpuisa_descriptor_field field,
                                    uint32_t *value);

// AMD: checks that a descriptor asks for no more than the chip has, and that its fields agree. The
// functions that change one refuse to break these rules.
gpuisa_status gpuisa_descriptor_validate(const struct gpuisa_descriptor *descriptor,
                                         struct gpuisa_error *error);

// AMD: sets a field, and raises `GPUISA_DESCRIPTOR_USER_SGPR_COUNT` to what the fields and the chip then
// ask for. The workgroup's IDs arrive behind the user SGPRs, so read that count once the fields are set.
gpuisa_status gpuisa_descriptor_set(struct gpuisa_descriptor *descriptor,
                                    gpuisa_descriptor_field field,
                                    uint32_t value,
                                    struct gpuisa_error *error);

// AMD: sets how far the kernel's first instruction is from the descriptor, in bytes.
gpuisa_status gpuisa_descriptor_set_entry(struct gpuisa_descriptor *descriptor, int64_t offset);

// AMD: gives the kernel these registers, and those that the hardware keeps behind them.
gpuisa_status gpuisa_descriptor_grant(struct gpuisa_descriptor *descriptor,
                                      const struct gpuisa_register_counts *counts,
                                      struct gpuisa_error *error);

// AMD: writes the padding that the target needs behind the last function, which ends after `size`
// bytes of `code`. It gives the size with the padding, even if that is more than `capacity`.
gpuisa_status gpuisa_pad(gpuisa_target target,
                         uint8_t *code,
                         size_t size,
                         size_t capacity,
                         size_t *length,
                         struct gpuisa_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUISA_H */

#include "gpuisa/operands.h"
