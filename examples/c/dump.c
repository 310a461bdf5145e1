// What a driver does after a hang: lists a shader from a crash dump, and keeps its place past damage.
// dump.txt is what it prints.

#include <gpuisa.h>
#include <inttypes.h>
#include <stdio.h>

// The start of examples/kernels/saxpy.cl for gfx1100, with three faults.
static const uint32_t SHADER[] = {
    0xf4040080, 0xf8000010,
    0xd7ff0000, 0x04010c0f,  // The opcode is overwritten, but the format still tells the length.
    0xbf89fc07,
    0x7c980003,
    0xbe8320d1,              // The source is a reserved operand code.
    0xbfa50018,
    0xdc520000, 0x027c0002,
    0xdc6a0000,              // The dump ends within this instruction.
};

static void print_effects(const gpuisa_instruction *instruction, uint64_t address) {
  uint64_t destination;
  if (gpuisa_branch_target(instruction, address, &destination) == GPUISA_OK) {
    printf("  // to %#" PRIx64, destination);
  }
  gpuisa_register_use uses[32];
  size_t count;
  if (gpuisa_registers(instruction, uses, 32, &count) != GPUISA_OK) return;
  for (size_t i = 0; i < count; i++) {
    if (uses[i].access & GPUISA_WRITE && uses[i].reg.file == GPUISA_FILE_V) {
      printf("  // writes v%u", uses[i].reg.first);
    }
  }
}

static void dump(gpuisa_target target, const uint8_t *code, size_t size, uint64_t address) {
  gpuisa_instruction instruction;
  // Even where decoding fails, the length says how far to go on.
  for (size_t offset = 0; offset < size; offset += instruction.length) {
    gpuisa_error error;
    char text[GPUISA_TEXT_SIZE];
    printf("%#" PRIx64 ": ", address + offset);
    if (gpuisa_decode(target, code + offset, size - offset, &instruction, &error) != GPUISA_OK) {
      printf("%d bad bytes: %s", instruction.length, error.message);
    } else if (gpuisa_print(&instruction, NULL, text, sizeof text, NULL) == GPUISA_OK) {
      fputs(text, stdout);
      print_effects(&instruction, address + offset);
    }
    putchar('\n');
    // Only a bad argument, such as a target that is not built in, leaves no way on.
    if (instruction.length == 0) break;
  }
}

int main(void) {
  uint8_t code[sizeof SHADER];
  for (size_t i = 0; i < sizeof code; i++) code[i] = (uint8_t)(SHADER[i / 4] >> i % 4 * 8);
  dump(GPUISA_TARGET_GFX1100, code, sizeof code, 0x1700);
  return 0;
}
