"""Counts the instructions and the registers of the kernels in a library, for each chip that it has code for."""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median_low

import gpuisa


@dataclass
class Census:
    mnemonics: Counter[str] = field(default_factory=Counter)
    kernels: list[gpuisa.Kernel] = field(default_factory=list)

    def add(self, module: gpuisa.Module) -> None:
        self.kernels += module.kernels.values()
        for function in module.functions.values():
            instructions = function.instructions
            while True:
                try:
                    self.mnemonics.update(instruction.mnemonic for instruction in instructions)
                    break
                except gpuisa.Error:
                    # The iterator goes on behind the bytes.
                    self.mnemonics["(undecoded)"] += 1

    def show(self, target: str, top: int) -> None:
        total = sum(self.mnemonics.values())
        print(f"{target}: {len(self.kernels)} kernels, {total} instructions")
        if registers := [kernel.registers + kernel.accumulation_registers for kernel in self.kernels]:
            spilling = sum(kernel.scratch > 0 for kernel in self.kernels)
            print(f"  registers: median {median_low(registers)}, most {max(registers)}; {spilling} kernels use scratch")
        for mnemonic, count in self.mnemonics.most_common(top):
            print(f"  {count:10} {count / total:6.1%}  {mnemonic}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a library, an archive, a bundle, a code object or a cubin")
    parser.add_argument("--target", help="only this chip")
    parser.add_argument("--top", type=int, default=10, help="how many mnemonics to show")
    options = parser.parse_args()
    by_target: defaultdict[str, Census] = defaultdict(Census)
    try:
        for module in gpuisa.walk(options.file, options.target):
            by_target[str(module.target)].add(module)
    except (gpuisa.Error, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    for target, census in sorted(by_target.items()):
        census.show(target, options.top)


if __name__ == "__main__":
    main()
