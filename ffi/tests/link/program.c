// Each function of libgpuisa-program does its job, and gives a status for what it cannot do.
// Usage: program CONTAINER

#include <assert.h>
#include <gpuisa/program.h>
#include <stdio.h>
#include <string.h>

static gpuisa_error error;

static bool says(const char *words) { return strstr(error.message, words) != NULL; }

static gpuisa_module *opened(gpuisa_buffer *file) {
  gpuisa_module *module;
  assert(gpuisa_module_open(GPUISA_STATED_TARGET, file->bytes, file->size, &module, &error) == GPUISA_OK);
  gpuisa_buffer_free(file);
  assert(file->bytes == NULL);
  return module;
}

static gpuisa_status assemble(const char *text, gpuisa_buffer *file) {
  return gpuisa_assemble_file(GPUISA_STATED_TARGET, text, GPUISA_NUL_TERMINATED, GPUISA_FORMAT_LOADABLE, file, &error);
}

static void text_becomes_a_file_that_is_listed_and_edited(void) {
  gpuisa_buffer file, text;
  assert(assemble(".target gfx1100\n.kernel k\n.param 4\n.param 8\nk:\n s_nop 0\n s_endpgm", &file) == GPUISA_OK);
  gpuisa_module *module = opened(&file);
  gpuisa_argument_info arguments[2];
  size_t count;
  assert(gpuisa_module_arguments(module, 0, arguments, 2, &count) == GPUISA_OK);
  assert(count == 2 && arguments[1].offset == 8 && arguments[1].size == 8);
  assert(gpuisa_module_arguments(module, 1, arguments, 2, &count) == GPUISA_ERROR_NOT_FOUND);

  const uint8_t s_nop_3[] = {0x03, 0x00, 0x80, 0xbf};
  gpuisa_edit edits[] = {{.kind = GPUISA_EDIT_BEFORE, .place = "k+4", .text = "v_mov_b32 v40, 0"},
                         {.kind = GPUISA_EDIT_REPLACE, .place = "k", .code = s_nop_3, .code_size = 4}};
  assert(gpuisa_module_edit(module, edits, 2, GPUISA_ON_HAZARDS_REFUSE, &file, &error) == GPUISA_OK);
  edits[0].place = "nowhere";
  assert(gpuisa_module_edit(module, edits, 2, GPUISA_ON_HAZARDS_REFUSE, &text, &error) == GPUISA_ERROR_NOT_FOUND && says("nowhere"));
  gpuisa_module_close(module);

  module = opened(&file);
  gpuisa_kernel_info kernel;
  assert(gpuisa_module_kernels(module, NULL, 0, &count) == GPUISA_ERROR_BUFFER_TOO_SMALL && count == 1);
  assert(gpuisa_module_kernels(module, &kernel, 1, NULL) == GPUISA_OK);
  assert(strcmp(kernel.name, "k") == 0 && kernel.registers == 41 && kernel.target == GPUISA_TARGET_GFX1100);
  assert(gpuisa_module_list(module, "other", 0, &text, &error) == GPUISA_ERROR_NOT_FOUND);
  assert(gpuisa_module_list(module, NULL, 16, &text, &error) == GPUISA_ERROR_BAD_ARGUMENT);
  assert(gpuisa_module_list(module, "k", GPUISA_LIST_BARE, &text, &error) == GPUISA_OK);
  assert(strstr((const char *)text.bytes, "s_nop 3\n    v_mov_b32_e32 v40, 0\n    s_endpgm"));
  gpuisa_buffer_free(&text);
  gpuisa_module_close(module);
}

static void an_edit_with_a_hazard_is_refused_mended_or_allowed(void) {
  gpuisa_buffer file, text;
  assert(assemble(".target gfx1100\n.kernel k\nk:\n s_endpgm", &file) == GPUISA_OK);
  gpuisa_module *module = opened(&file);
  const gpuisa_edit race = {.kind = GPUISA_EDIT_BEFORE, .place = "k", .text = "s_load_b32 s4, s[0:1], 0\ns_mov_b32 s5, s4"};
  assert(gpuisa_module_edit(module, &race, 1, GPUISA_ON_HAZARDS_REFUSE, &file, &error) == GPUISA_ERROR_REFUSED);
  assert(gpuisa_module_edit(module, &race, 1, 3, &file, &error) == GPUISA_ERROR_BAD_ARGUMENT);
  for (gpuisa_on_hazards way = GPUISA_ON_HAZARDS_MEND; way <= GPUISA_ON_HAZARDS_ALLOW; way++) {
    assert(gpuisa_module_edit(module, &race, 1, way, &file, &error) == GPUISA_OK);
    gpuisa_module *edited = opened(&file);
    assert(gpuisa_module_list(edited, "k", 0, &text, &error) == GPUISA_OK);
    assert((strstr((const char *)text.bytes, "lgkmcnt(0)") != NULL) == (way == GPUISA_ON_HAZARDS_MEND));
    gpuisa_buffer_free(&text);
    gpuisa_module_close(edited);
  }
  gpuisa_module_close(module);
}

static void a_member_comes_out_of_a_container_and_goes_back(const char *path) {
  static uint8_t container[1 << 16];
  FILE *stream = fopen(path, "rb");
  const size_t size = fread(container, 1, sizeof container, stream);
  fclose(stream);

  gpuisa_member members[8];
  gpuisa_buffer member, again;
  assert(gpuisa_members(container, size, members, 8, NULL, &error) == GPUISA_OK);
  const size_t index = members[0].index;
  assert(gpuisa_extract_member(container, size, 99, &member, &error) == GPUISA_ERROR_NOT_FOUND);
  assert(gpuisa_extract_member(container, size, index, &member, &error) == GPUISA_OK);
  assert(gpuisa_replace_member(container, size, index, member.bytes, member.size, &again, &error) == GPUISA_OK);
  assert(again.size == size && memcmp(again.bytes, container, size) == 0);
  gpuisa_buffer_free(&again);
  gpuisa_module_close(opened(&member));
}

static void bad_input_gives_a_status_and_nothing_to_free(void) {
  gpuisa_buffer file;
  gpuisa_module *module;
  gpuisa_operand operand;
  assert(assemble("s_endpgm", &file) == GPUISA_ERROR_NO_TARGET && file.bytes == NULL);
  assert(assemble(".target gfx900\ns_nop 0\ns_what", &file) == GPUISA_ERROR_SYNTAX && says(":3:"));
  assert(assemble(NULL, &file) == GPUISA_ERROR_BAD_ARGUMENT);
  assert(assemble(".target gfx900", NULL) == GPUISA_ERROR_BAD_ARGUMENT);
  assert(gpuisa_module_open(GPUISA_STATED_TARGET, (const uint8_t *)"\177ELF", 4, &module, NULL) == GPUISA_ERROR_DAMAGED);
  assert(module == NULL && gpuisa_module_kernels(module, NULL, 0, NULL) == GPUISA_ERROR_BAD_ARGUMENT);
  gpuisa_module_close(NULL);
  gpuisa_buffer_free(NULL);

  char long_name[1000] = {0};
  gpuisa_kernel kernel = {.name = memset(long_name, 'k', sizeof long_name - 1)};
  assert(gpuisa_make_file(GPUISA_TARGET_GFX900, &kernel, 1, 0, &file, &error) == GPUISA_ERROR_REFUSED && says("k..."));
  assert(gpuisa_make_file(GPUISA_TARGET_GFX900, NULL, 0, 2, &file, &error) == GPUISA_ERROR_BAD_ARGUMENT);
  assert(gpuisa_kernel_start(GPUISA_TARGET_SM_90, &kernel, ".kernarg_ptr", &operand, &error) == GPUISA_ERROR_NOT_FOUND);
  kernel.reserved[6] = 1;
  assert(gpuisa_kernel_start(GPUISA_TARGET_GFX900, &kernel, ".kernarg_ptr", &operand, &error) == GPUISA_ERROR_BAD_ARGUMENT);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  text_becomes_a_file_that_is_listed_and_edited();
  an_edit_with_a_hazard_is_refused_mended_or_allowed();
  a_member_comes_out_of_a_container_and_goes_back(argv[1]);
  bad_input_gives_a_status_and_nothing_to_free();
  return 0;
}
