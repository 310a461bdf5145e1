// Calls into LLVM's MC layer. The loops that the benchmark times reuse one MCInst and one buffer, as the
// fastest possible caller would.

#include <memory>
#include <mutex>
#include <vector>

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

struct Layer {
  Layer(const Target &target, const Triple &triple, const char *cpu, bool wave64, ArrayRef<uint8_t> code)
      : target(target), code(code), registers(target.createMCRegInfo(triple)),
        syntax(target.createMCAsmInfo(*registers, triple, options)),
        subtarget(target.createMCSubtargetInfo(triple, cpu, wave64 ? "+wavefrontsize64" : "")),
        opcodes(target.createMCInstrInfo()),
        context(triple, syntax.get(), registers.get(), subtarget.get()),
        disassembler(subtarget->checkFeatures("-gfx8-insts") ? nullptr
                                                             : target.createMCDisassembler(*subtarget, context)),
        printer(target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers)),
        emitter(target.createMCCodeEmitter(*opcodes, context)),
        analysis(target.createMCInstrAnalysis(opcodes.get())) {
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

  const Target &target;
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
  std::unique_ptr<MCInstrAnalysis> analysis;
  std::vector<MCInst> decoded;
  std::string description;
};

extern "C" Layer *layer_new(const char *cpu, bool wave64, const uint8_t *code, size_t size) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    LLVMInitializeAMDGPUAsmParser();
  });
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  return target ? new Layer(*target, triple, cpu, wave64, {code, size}) : nullptr;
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

// Keeps the instruction that the assembler makes.
struct Catcher : MCStreamer {
  explicit Catcher(MCContext &context) : MCStreamer(context) {}
  void emitInstruction(const MCInst &made, const MCSubtargetInfo &) override { instruction = made; }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}

  MCInst instruction;
};

static bool parse(const Layer &layer, const char *text, MCInst &instruction) {
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  MCContext context(Triple("amdgcn"), layer.syntax.get(), layer.registers.get(), layer.subtarget.get(), &sources);
  const std::unique_ptr<MCObjectFileInfo> sections(layer.target.createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(sections.get());
  Catcher catcher(context);
  layer.target.createNullTargetStreamer(catcher);
  const std::unique_ptr<MCAsmParser> parser(createMCAsmParser(sources, context, catcher, *layer.syntax));
  const std::unique_ptr<MCTargetAsmParser> syntax(
      layer.target.createMCAsmParser(*layer.subtarget, *parser, *layer.opcodes, layer.options));
  parser->setTargetParser(*syntax);
  const bool failed = parser->Run(false, true);
  instruction = catcher.instruction;
  return !failed;
}

// The opcode's name and then a fact on each line, or nothing for an instruction that LLVM refuses.
extern "C" const char *layer_describe(Layer *layer, const uint8_t *code, size_t size, const char *text,
                                      uint64_t address) {
  MCInst instruction;
  uint64_t length = size, target;
  if (layer->disassembler ? !layer->disassembler->getInstruction(instruction, length, {code, size}, address, nulls())
                          : !parse(*layer, text, instruction))
    return "";
  const MCInstrDesc &known = layer->opcodes->get(instruction.getOpcode());
  layer->description.clear();
  raw_string_ostream out(layer->description);
  const auto name = [&](const char *verb, MCRegister reg) { out << verb << layer->registers->getName(reg) << '\n'; };

  out << layer->opcodes->getName(instruction.getOpcode()) << '\n';
  for (unsigned index = 0; index < instruction.size(); index++)
    if (const MCOperand &operand = instruction.getOperand(index); operand.isReg())
      name(index < known.getNumDefs() ? "writes " : "reads ", operand.getReg());
  for (MCPhysReg reg : known.implicit_uses()) name("reads ", reg);
  for (MCPhysReg reg : known.implicit_defs()) name("writes ", reg);
  if (known.mayLoad()) out << "loads\n";
  if (known.mayStore()) out << "stores\n";
  if (known.isCall()) out << "calls\n";
  else if (known.isBarrier()) out << "leaves\n";
  else if (known.isBranch()) out << "may branch\n";
  if (layer->analysis->evaluateBranch(instruction, address, length, target))
    out << "goes to " << target << '\n';
  return layer->description.c_str();
}
