// Turns each line of hex into the MIR instruction that it would have come from, or an empty line.
// Usage: lift CPU FEATURES

#include <iostream>
#include <map>

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

// No installed header has these.
namespace llvm::AMDGPU {
int getMCOpcode(uint16_t pseudo, unsigned generation);
MCRegister mc2PseudoReg(MCRegister reg);
} // namespace llvm::AMDGPU

int main(int, char **arguments) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  const Triple triple("amdgcn-amd-amdhsa");
  std::string line;
  const Target *target = TargetRegistry::lookupTarget(triple, line);
  const MCRegisterInfo *registers = target->createMCRegInfo(triple);
  const MCSubtargetInfo *subtarget = target->createMCSubtargetInfo(triple, arguments[1], arguments[2]);
  const MCInstrInfo *opcodes = target->createMCInstrInfo();
  MCContext context(triple, target->createMCAsmInfo(*registers, triple, {}), registers, subtarget);
  const MCDisassembler *disassembler = target->createMCDisassembler(*subtarget, context);

  std::map<unsigned, unsigned> pseudos;
  for (unsigned pseudo = 0; pseudo < opcodes->getNumOpcodes(); pseudo++)
    for (unsigned generation = 0; generation < 16; generation++)
      pseudos.emplace(AMDGPU::getMCOpcode(pseudo, generation), pseudo);
  const auto name = [&](MCRegister reg) { return '$' + StringRef(registers->getName(AMDGPU::mc2PseudoReg(reg))).lower(); };

  for (; std::getline(std::cin, line); outs() << '\n') {
    MCInst instruction;
    uint64_t size;
    if (!disassembler->getInstruction(instruction, size, arrayRefFromStringRef(fromHex(line)), 0, nulls()))
      continue;
    const unsigned real = instruction.getOpcode(), opcode = pseudos.emplace(real, real).first->second;
    const MCInstrDesc &known = opcodes->get(opcode);
    const StringRef mnemonic = opcodes->getName(opcode);
    const bool is_short = mnemonic.starts_with("S_") && mnemonic.contains("K_") && mnemonic.ends_with("I32");
    std::vector<std::string> results, sources;
    for (unsigned index = 0; index < known.getNumOperands(); index++) {
      // The disassembler leaves out some tied operands, and does not extend the sign of SOPK's constant.
      const int tied = known.getOperandConstraint(index, MCOI::TIED_TO);
      const unsigned from = tied < 0 ? index : tied;
      const MCOperand given = from < instruction.size() ? instruction.getOperand(from) : MCOperand::createImm(0);
      const int64_t number = given.isImm() ? given.getImm() : 0;
      const std::string text = given.isReg() ? name(given.getReg()) : itostr(is_short ? int16_t(number) : number);
      (index < known.getNumDefs() ? results : sources).push_back(text);
    }
    for (MCPhysReg reg : known.implicit_defs()) sources.push_back("implicit-def " + name(reg));
    for (MCPhysReg reg : known.implicit_uses()) sources.push_back("implicit " + name(reg));
    outs() << join(results, ", ") << (results.empty() ? "" : " = ") << mnemonic << ' ' << join(sources, ", ");
    if (mnemonic.starts_with("IMAGE_") && (known.mayLoad() || known.mayStore()))
      outs() << " :: (" << (known.mayLoad() ? "load " : "") << (known.mayStore() ? "store " : "") << "(s32), addrspace 8)";
  }
}
