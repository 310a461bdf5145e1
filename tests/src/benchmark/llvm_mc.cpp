// The loops that the benchmark times in LLVM's MC layer. They reuse one MCInst and one buffer, as the
// fastest possible caller would.

#include <memory>
#include <vector>

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

struct Layer {
  Layer(const Target &target, const Triple &triple, const char *cpu, ArrayRef<uint8_t> code)
      : code(code), registers(target.createMCRegInfo(triple)),
        syntax(target.createMCAsmInfo(*registers, triple, options)),
        subtarget(target.createMCSubtargetInfo(triple, cpu, "")), opcodes(target.createMCInstrInfo()),
        context(triple, syntax.get(), registers.get(), subtarget.get()),
        disassembler(target.createMCDisassembler(*subtarget, context)),
        printer(target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers)),
        emitter(target.createMCCodeEmitter(*opcodes, context)) {
    decodeEach([&](const MCInst &instruction, uint64_t) { decoded.push_back(instruction); });
  }

  // Returns the number of instructions, and stops at the first that does not decode.
  template <typename Visit> size_t decodeEach(Visit visit) const {
    MCInst instruction;
    size_t count = 0;
    for (uint64_t offset = 0, size = 0; offset < code.size(); offset += size, ++count) {
      instruction.clear();
      if (!disassembler->getInstruction(instruction, size, code.slice(offset), offset, nulls()))
        break;
      visit(instruction, offset);
    }
    return count;
  }

  ArrayRef<uint8_t> code;
  MCTargetOptions options;
  std::unique_ptr<MCRegisterInfo> registers;
  std::unique_ptr<MCAsmInfo> syntax;
  std::unique_ptr<MCSubtargetInfo> subtarget;
  std::unique_ptr<MCInstrInfo> opcodes;
  MCContext context;
  std::unique_ptr<MCDisassembler> disassembler;
  std::unique_ptr<MCInstPrinter> printer;
  std::unique_ptr<MCCodeEmitter> emitter;
  std::vector<MCInst> decoded;
};

extern "C" Layer *layer_new(const char *cpu, const uint8_t *code, size_t size) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  return target ? new Layer(*target, triple, cpu, {code, size}) : nullptr;
}

extern "C" void layer_delete(Layer *layer) { delete layer; }

extern "C" size_t layer_decode(Layer *layer) {
  return layer->decodeEach([](const MCInst &, uint64_t) {});
}

extern "C" size_t layer_print(Layer *layer) {
  SmallString<512> text;
  raw_svector_ostream out(text);
  return layer->decodeEach([&](const MCInst &instruction, uint64_t address) {
    text.clear();
    layer->printer->printInst(&instruction, address, "", *layer->subtarget, out);
  });
}

extern "C" size_t layer_encode(Layer *layer) {
  SmallVector<char, 32> bytes;
  SmallVector<MCFixup, 4> fixups;
  for (const MCInst &instruction : layer->decoded) {
    bytes.clear();
    fixups.clear();
    layer->emitter->encodeInstruction(instruction, bytes, fixups, *layer->subtarget);
  }
  return layer->decoded.size();
}
