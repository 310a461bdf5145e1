// The C++ assembler's calls. The arguments of each are fixed when it is compiled, so there is a call for
// each number of operands and modifiers. The jump that picks one is part of the time.

#include <array>
#include <gpuisa.hpp>
#include <utility>

#include "call.h"

namespace {

using Assembler = gpuisa::Assembler<0>;
using gpuisa::Opcode;
using gpuisa::Operand;

// The most operands, and the most modifiers or operands of a second operation, are one fewer.
constexpr size_t ROWS = 11, COLUMNS = 7;
constexpr gpuisa_options NO_OPTIONS = {};

template <size_t... Row, size_t... Column>
void emit(Assembler &assembler, const call &next, const gpuisa_options &options, std::index_sequence<Row...>,
          std::index_sequence<Column...>) {
  const Opcode opcode{next.opcode};
  if (options.given == 0) {
    assembler.emit(opcode, Operand(next.operands[Row])..., options.modifiers[Column]...);
  } else if (options.given == (GPUISA_WITH_GUARD | GPUISA_WITH_CONTROL)) {
    assembler.emit(opcode, Operand(next.operands[Row])..., options.modifiers[Column]..., options.guard, options.control);
  } else if (sizeof...(Row) <= 4 && sizeof...(Column) <= 4 && options.given == GPUISA_WITH_PAIRED && !options.modifier_count) {
    assembler.emit(opcode, Operand(next.operands[Row])..., Opcode{options.paired_opcode},
                   Operand(next.operands[sizeof...(Row) + Column])...);
  } else {
    gpuisa_emit(assembler.c(), next.opcode, next.operands, next.count, &options);
  }
}

template <size_t Cell> void emit_cell(Assembler &assembler, const call &next, const gpuisa_options &options) {
  emit(assembler, next, options, std::make_index_sequence<Cell / COLUMNS>(), std::make_index_sequence<Cell % COLUMNS>());
}

template <size_t... Cell> constexpr auto cells(std::index_sequence<Cell...>) { return std::array{emit_cell<Cell>...}; }

constexpr auto CELLS = cells(std::make_index_sequence<ROWS * COLUMNS>());

}  // namespace

// Returns the number of instructions, or 0 if one fails. The rare call that has no cell goes through C.
extern "C" size_t emit_from_cpp(gpuisa_target target, const call *calls, size_t count, uint8_t *code, size_t size) {
  Assembler assembler(target, code, size);
  for (const call *next = calls; next != calls + count; next++) {
    const gpuisa_options &options = next->options ? *next->options : NO_OPTIONS;
    const size_t row = next->count - options.paired_operand_count;
    const size_t column = options.modifier_count + options.paired_operand_count;
    if (row < ROWS && column < COLUMNS) {
      CELLS[row * COLUMNS + column](assembler, *next, options);
    } else {
      gpuisa_emit(assembler.c(), next->opcode, next->operands, next->count, next->options);
    }
  }
  return assembler.finish() == GPUISA_OK ? count : 0;
}
