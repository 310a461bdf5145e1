// gpuisa for C++17: typed registers, and an assembler whose calls read like assembly. It uses neither
// exceptions nor the heap. Everything else is in gpuisa.h.
//
//   using namespace gpuisa::amd;
//   gpuisa::Assembler<4> a(GPUISA_TARGET_GFX1100, code);
//   const gpuisa::Label again = a.label_here();
//   a.emit(V_ADD_F32, v(0), s(2), -abs(v(1)), CLAMP);
//   a.emit(S_CBRANCH_SCC0, again);
//   if (a.finish() != GPUISA_OK) puts(a.error().message);

#ifndef GPUISA_HPP
#define GPUISA_HPP

#include <initializer_list>
#include <type_traits>

#include "gpuisa.h"

namespace gpuisa {

// An operation. The constants are in gpuisa::amd and gpuisa::sass.
enum class Opcode : gpuisa_opcode {};

// A kind of form. Among an instruction's arguments, it takes that form even where another is shorter.
enum class Encoding : gpuisa_encoding {};

// A place in an assembler's code, which a branch can name before or after it is known.
enum class Label : gpuisa_label {};

// A modifier. Alone it sets a flag, as GLC does, and called it takes a value: OFFSET(16).
struct Modifier {
  gpuisa_modifier number;

  constexpr gpuisa_setting operator()(int32_t value) const { return {number, value}; }
};

// Consecutive registers of the file GPUISA_FILE_*. Each file has a type of its own.
template <uint8_t File> struct Register {
  unsigned first;
  unsigned count = 1;

  // `n` registers that start where this does: v(4).span(2) is v[4:5].
  constexpr Register span(unsigned n) const { return {first, n}; }
  // One of them: v(4).span(2)[1] is v5.
  constexpr Register operator[](unsigned index) const { return {first + index}; }
  // A lane mask that starts here: one register in wave32, and two in wave64.
  constexpr Register lane_mask() const { return span(0); }
};

// A register, a number, a label, or any operand of the C API.
struct Operand : gpuisa_operand {
  Operand(const gpuisa_operand &operand) : gpuisa_operand(operand) {}
  Operand(Label label) : Operand(gpuisa_to(static_cast<gpuisa_label>(label))) {}

  template <uint8_t File>
  Operand(Register<File> named) : Operand(gpuisa_reg(File, named.first, named.count)) {}

  template <typename Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Operand(Number number) : Operand(of(number)) {}

private:
  template <typename Number> static gpuisa_operand of(Number number) {
    static_assert(sizeof(Number) <= sizeof(uint64_t), "no operand is that wide");
    if constexpr (std::is_floating_point_v<Number>) {
      return gpuisa_float(static_cast<double>(number));
    } else if constexpr (std::is_unsigned_v<Number> && sizeof(Number) == sizeof(uint64_t)) {
      return number > INT64_MAX ? gpuisa_bits(number) : gpuisa_int(static_cast<int64_t>(number));
    } else {
      return gpuisa_int(number);
    }
  }
};

inline Operand operator-(Operand operand) { return operand.flags ^= GPUISA_NEG, operand; }
inline Operand operator!(Operand operand) { return operand.flags ^= GPUISA_NOT, operand; }
inline Operand operator~(Operand operand) { return !operand; }

// |v1|
inline Operand abs(Operand operand) {
  operand.flags &= ~static_cast<uint32_t>(GPUISA_NEG);
  return gpuisa_with(operand, GPUISA_ABS);
}

// v1.h, or R1.H1
inline Operand high(Operand operand) { return gpuisa_with(operand, GPUISA_HIGH); }

// The bit pattern of a value of the operand's own type.
inline Operand bits(uint64_t pattern) { return gpuisa_bits(pattern); }

namespace detail {

// Sorts an instruction's N arguments by their types.
template <size_t N> class Request {
public:
  template <typename... Arguments> explicit Request(const Arguments &...arguments) {
    options.modifiers = settings_;
    (add(arguments), ...);
  }
  Request(const Request &) = delete;

  gpuisa_operand operands[N + 1] = {};
  size_t count = 0;
  gpuisa_options options = {};

private:
  void add(const Operand &operand) {
    operands[count++] = operand;
    options.paired_operand_count += (options.given & GPUISA_WITH_PAIRED) != 0;
  }
  void add(const gpuisa_setting &setting) { settings_[options.modifier_count++] = setting; }
  void add(Modifier flag) { add(flag(1)); }
  void add(Encoding encoding) {
    options.given |= GPUISA_WITH_ENCODING;
    options.encoding = static_cast<gpuisa_encoding>(encoding);
  }
  void add(Opcode second) {
    options.given |= GPUISA_WITH_PAIRED;
    options.paired_opcode = static_cast<gpuisa_opcode>(second);
  }
  void add(const gpuisa_guard &guard) { options.given |= GPUISA_WITH_GUARD, options.guard = guard; }
  void add(const gpuisa_control &bits) { options.given |= GPUISA_WITH_CONTROL, options.control = bits; }

  gpuisa_setting settings_[N + 1] = {};
};

}  // namespace detail

// An instruction, or why there is none.
struct [[nodiscard]] Built {
  gpuisa_instruction instruction;
  gpuisa_error error;

  explicit operator bool() const { return error.status == GPUISA_OK; }
};

// Builds the shortest legal form. The arguments are the operands in order and, anywhere among them,
// modifiers, an Encoding, a guard and control bits. An Opcode starts the second operation of VOPD.
template <typename... Arguments>
Built build(gpuisa_target target, Opcode opcode, const Arguments &...arguments) {
  const detail::Request<sizeof...(Arguments)> request(arguments...);
  Built built = {};
  gpuisa_build(target, static_cast<gpuisa_opcode>(opcode), request.operands, request.count,
               &request.options, &built.instruction, &built.error);
  return built;
}

// Writes instructions one after the other, with room for so many labels. It keeps the first failure
// for finish(), so the other statuses may be ignored.
template <size_t Labels = 16> class Assembler {
public:
  Assembler(gpuisa_target target, uint8_t *code, size_t capacity) {
    gpuisa_assembler_init(&state_, target, code, capacity, slots_, Labels);
  }
  template <size_t N> Assembler(gpuisa_target target, uint8_t (&code)[N]) : Assembler(target, code, N) {}
  // Writes nothing, and only measures.
  explicit Assembler(gpuisa_target target) : Assembler(target, nullptr, 0) {}

  // It points into itself.
  Assembler(const Assembler &) = delete;
  Assembler &operator=(const Assembler &) = delete;

  // From here on it puts in the waits, no-ops and control bits that the code lacks: see gpuisa_track.
  gpuisa_status track(gpuisa_tracker &tracker, uint32_t start = GPUISA_START_KERNEL) {
    gpuisa_tracker_init(&tracker, state_.target, start);
    return gpuisa_track(&state_, &tracker);
  }

  // Appends what build() would make. A branch target may be a Label.
  template <typename... Arguments> gpuisa_status emit(Opcode opcode, const Arguments &...arguments) {
    const detail::Request<sizeof...(Arguments)> request(arguments...);
    const bool is_bare = request.options.given == 0 && request.options.modifier_count == 0;
    return gpuisa_emit(&state_, static_cast<gpuisa_opcode>(opcode), request.operands, request.count,
                       is_bare ? nullptr : &request.options);
  }

  gpuisa_status emit(const gpuisa_instruction &instruction) {
    return gpuisa_emit_instruction(&state_, &instruction);
  }

  // Appends lines of text, as gpuisa_emit_text does: a.text("s_branch out", {named("out", done)}).
  gpuisa_status text(const char *lines, std::initializer_list<gpuisa_named_label> labels = {}) {
    return gpuisa_emit_text(&state_, lines, GPUISA_NUL_TERMINATED, labels.begin(), labels.size());
  }

  // AMD: appends the instructions that wait for these counts on this target: a.wait(amd::lgkmcnt(0)).
  gpuisa_status wait(const gpuisa_operand &counts) { return gpuisa_emit_wait(&state_, counts); }

  gpuisa_status bytes(const uint8_t *data, size_t size) { return gpuisa_emit_bytes(&state_, data, size); }
  gpuisa_status align(size_t alignment) { return gpuisa_align(&state_, alignment); }

  // A new label, to bind later.
  Label label() {
    gpuisa_label number;
    gpuisa_new_label(&state_, &number);
    return Label{number};
  }

  // A new label at the next instruction.
  Label label_here() {
    const Label here = label();
    return bind(here), here;
  }

  gpuisa_status bind(Label place) { return gpuisa_bind(&state_, static_cast<gpuisa_label>(place)); }

  // Checks that every label that a branch aims at is bound, and returns the first failure.
  [[nodiscard]] gpuisa_status finish() { return gpuisa_finish(&state_, nullptr); }

  const gpuisa_error &error() const { return state_.error; }
  // Forgets a failure, so that something else can be tried in its place.
  void clear_error() { state_.error.status = GPUISA_OK; }

  size_t length() const { return state_.length; }
  bool supports(Opcode opcode) const {
    return gpuisa_supports(state_.target, static_cast<gpuisa_opcode>(opcode));
  }

  // For the functions of gpuisa.h.
  gpuisa_assembler *c() { return &state_; }

private:
  gpuisa_assembler state_;
  gpuisa_label_slot slots_[Labels + 1];
};

constexpr gpuisa_named_label named(const char *name, Label label) {
  return {name, static_cast<gpuisa_label>(label)};
}

#define GPUISA_OPCODE(name, number) inline constexpr Opcode name{number};
#define GPUISA_ENCODING(name, number) inline constexpr Encoding AS_##name{number};
#define GPUISA_MODIFIER(name, number) inline constexpr Modifier name{number};
#define GPUISA_SUFFIX(name, number) inline constexpr Modifier DOT_##name{number};

// Opcodes such as V_ADD_F32, modifiers such as GLC, encodings such as AS_VOP3, and registers.
namespace amd {

GPUISA_EACH_OF_AMD_OPCODES(GPUISA_OPCODE)
GPUISA_EACH_OF_AMD_MODIFIERS(GPUISA_MODIFIER)
GPUISA_EACH_OF_AMD_ENCODINGS(GPUISA_ENCODING)

using Vgpr = Register<GPUISA_FILE_V>;
using Sgpr = Register<GPUISA_FILE_S>;

constexpr Vgpr v(unsigned number) { return {number}; }
constexpr Sgpr s(unsigned number) { return {number}; }
constexpr Register<GPUISA_FILE_TTMP> ttmp(unsigned number) { return {number}; }

// As wide as the target's waves.
inline constexpr Register<GPUISA_FILE_VCC> vcc{0, 0};
inline constexpr Register<GPUISA_FILE_EXEC> exec{0, 0};
inline constexpr Register<GPUISA_FILE_M0> m0{0};
inline constexpr Register<GPUISA_FILE_NULL> null{0};
inline constexpr Register<GPUISA_FILE_SRC_SCC> scc{0};
inline constexpr gpuisa_operand off = {GPUISA_OPERAND_OFF, 0, 0, {}, {}, {}};

// Puts a number in the literal even where an inline constant would do.
inline Operand lit(Operand number) { return gpuisa_with(number, GPUISA_AS_LITERAL); }
inline Operand sext(Operand operand) { return gpuisa_with(operand, GPUISA_SEXT); }

// Counts to wait for, in an operand of this kind.
template <uint16_t Kind> struct Counts : Operand {
  explicit Counts(uint32_t counter, uint8_t count) : Operand(gpuisa_make_operand(Kind, UINT64_MAX)) {
    value.counts[counter] = count;
  }

  // Waits for both.
  Counts operator&(Counts other) const {
    for (size_t i = 0; i < sizeof value.counts; i++) {
      if (value.counts[i] < other.value.counts[i]) other.value.counts[i] = value.counts[i];
    }
    return other;
  }
};

// For Assembler::wait and s_waitcnt: vmcnt(0) & lgkmcnt(1).
using WaitCounts = Counts<GPUISA_OPERAND_WAIT>;

inline WaitCounts vmcnt(uint8_t count) { return WaitCounts(GPUISA_COUNTER_VM, count); }
inline WaitCounts expcnt(uint8_t count) { return WaitCounts(GPUISA_COUNTER_EXP, count); }
inline WaitCounts lgkmcnt(uint8_t count) { return WaitCounts(GPUISA_COUNTER_LGKM, count); }
inline WaitCounts storecnt(uint8_t count) { return WaitCounts(GPUISA_COUNTER_STORE, count); }
inline WaitCounts all_counts() { return vmcnt(0) & expcnt(0) & lgkmcnt(0) & storecnt(0); }

enum class HardwareRegister : uint16_t {};
enum class Message : uint16_t {};
enum class Dependency : uint8_t {};

#define GPUISA_HW_REG(name, number) inline constexpr HardwareRegister HW_REG_##name{number};
#define GPUISA_MSG(name, number) inline constexpr Message MSG_##name{number};
#define GPUISA_DEPCTR(name, number) inline constexpr Dependency DEPCTR_##name{number};
GPUISA_EACH_OF_HARDWARE_REGISTERS(GPUISA_HW_REG)
GPUISA_EACH_OF_MESSAGES(GPUISA_MSG)
GPUISA_EACH_OF_DEPENDENCIES(GPUISA_DEPCTR)
#undef GPUISA_HW_REG
#undef GPUISA_MSG
#undef GPUISA_DEPCTR

// hwreg(HW_REG_MODE, 0, 4)
inline Operand hwreg(HardwareRegister name, uint32_t offset = 0, uint32_t size = 32) {
  return gpuisa_hwreg(static_cast<uint16_t>(name), offset, size);
}

// sendmsg(MSG_DEALLOC_VGPRS), or sendmsg(MSG_GS_EMIT, 1)
inline Operand sendmsg(Message name, uint32_t stream = 0) {
  return gpuisa_sendmsg(static_cast<uint16_t>(name), stream);
}

// depctr(DEPCTR_VA_VDST, 0) & depctr(DEPCTR_SA_SDST, 0)
inline Counts<GPUISA_OPERAND_DEPCTR> depctr(Dependency counter, uint8_t count) {
  return Counts<GPUISA_OPERAND_DEPCTR>(static_cast<uint8_t>(counter), count);
}

// A scalar load's offset in bytes. A plain number is the field's own, which counts words before gfx8.
inline Operand byte_offset(int64_t bytes) { return gpuisa_byte_offset(bytes); }

}  // namespace amd

// Opcodes such as F2FP, modifiers such as DOT_RELU, encodings such as AS_RRR, and registers.
namespace sass {

// windows.h has a macro with this opcode's name.
#pragma push_macro("OUT")
#undef OUT
GPUISA_EACH_OF_SASS_OPCODES(GPUISA_OPCODE)
#pragma pop_macro("OUT")
GPUISA_UNDERSCORED(GPUISA_EACH_UNDERSCORED_OF_SASS_OPCODES(GPUISA_OPCODE))
GPUISA_EACH_OF_SASS_MODIFIERS(GPUISA_SUFFIX)
GPUISA_UNDERSCORED(GPUISA_EACH_UNDERSCORED_OF_SASS_MODIFIERS(GPUISA_SUFFIX))
GPUISA_EACH_OF_SASS_ENCODINGS(GPUISA_ENCODING)

using Gpr = Register<GPUISA_FILE_R>;
using Uniform = Register<GPUISA_FILE_UR>;
using Predicate = Register<GPUISA_FILE_P>;

constexpr Gpr r(unsigned number) { return {number}; }
constexpr Uniform ur(unsigned number) { return {number}; }
constexpr Predicate p(unsigned number) { return {number}; }

inline constexpr Gpr RZ = r(255);
inline constexpr Uniform URZ = ur(255);
inline constexpr Predicate PT = p(7);

// c[bank][offset], with the offset in bytes.
inline Operand c(uint16_t bank, int64_t offset) { return gpuisa_c(bank, offset); }
inline Operand reuse(Operand operand) { return gpuisa_with(operand, GPUISA_REUSE); }

// The guards @P0 and @!P0.
inline gpuisa_guard when(Predicate predicate) { return {Operand(predicate).reg, 0}; }
inline gpuisa_guard unless(Predicate predicate) { return {Operand(predicate).reg, 1}; }

// Control bits. By default they stall for one cycle, do not yield, and neither set nor wait for a barrier.
struct Control : gpuisa_control {
  constexpr Control() : gpuisa_control GPUISA_CONTROL_INIT {}
};

// The same with another stall.
constexpr gpuisa_control stalling(uint8_t cycles) {
  Control control;
  control.stall = cycles;
  return control;
}

}  // namespace sass

#undef GPUISA_OPCODE
#undef GPUISA_ENCODING
#undef GPUISA_MODIFIER
#undef GPUISA_SUFFIX

}  // namespace gpuisa

#endif  // GPUISA_HPP
