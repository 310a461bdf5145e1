// A Linux kernel module that logs a shader, as a driver might after a hang.

#include <gpuisa.h>
#include <linux/module.h>

// s_load_b64 s[2:3], s[0:1], 0x10; s_waitcnt lgkmcnt(0); s_endpgm
static const u32 SHADER[] = {0xf4040080, 0xf8000010, 0xbf89fc07, 0xbfb00000};

static int __init dump(void) {
  const u8 *code = (const u8 *)SHADER;
  gpuisa_instruction instruction;
  char text[GPUISA_TEXT_SIZE];
  size_t at;

  for (at = 0; at < sizeof SHADER; at += instruction.length) {
    if (gpuisa_decode(GPUISA_TARGET_GFX1100, code + at, sizeof SHADER - at, &instruction, NULL) != GPUISA_OK ||
        gpuisa_print(&instruction, NULL, text, sizeof text, NULL) != GPUISA_OK)
      return -EINVAL;
    pr_info("%#zx: %s\n", at, text);
  }
  return 0;
}
module_init(dump);

MODULE_DESCRIPTION("Logs a shader with gpuisa");
MODULE_LICENSE("Dual MIT/GPL");
