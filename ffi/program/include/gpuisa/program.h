// gpuisa for hosts: make, open, list and edit the files of AMD and NVIDIA GPU programs.
//
// Made from ffi/program/src by `cargo header`. Link libgpuisa-program in place of libgpuisa, all of
// which it has. The conventions of gpuisa.h hold, but these functions use the heap:
//
// - Free each gpuisa_buffer with gpuisa_buffer_free, and each module with gpuisa_module_close. A call
//   that fails leaves nothing to free.
// - A message that is longer than a gpuisa_error can hold ends in "...".
// - gpuisa_status_message does not know the statuses of this header. Print the error's message.

#ifndef GPUISA_PROGRAM_H
#define GPUISA_PROGRAM_H

#include "gpuisa.h"

// For a listing: text that shows every bit.
#define GPUISA_LIST_EXACT 1

// For a listing: no addresses and no bytes.
#define GPUISA_LIST_BARE 2

// For a listing: each function's readable name, as a comment.
#define GPUISA_LIST_DEMANGLE 4

// For a listing: the source lines that the debug information gives, as comments.
#define GPUISA_LIST_LINES 8

// The code goes before the instruction at the place. What led to that now leads to the code.
#define GPUISA_EDIT_BEFORE 1

// The code goes behind the instruction at the place, and runs only if that has.
#define GPUISA_EDIT_AFTER 2

// The code takes the place of the instruction. No code at all removes it.
#define GPUISA_EDIT_REPLACE 3

// The text is an edited listing, each of whose functions replaces the module's. It needs no place.
#define GPUISA_EDIT_FUNCTIONS 4

// An open code object, cubin or run of raw code. It never changes, so threads can share it.
typedef struct gpuisa_module gpuisa_module;

// A file or a text. A NUL follows its bytes.
typedef struct gpuisa_buffer {
  // Null in an empty buffer, which a call that fails gives.
  uint8_t *bytes;
  // How many there are, without the NUL.
  size_t size;
} gpuisa_buffer;

// One argument of a kernel.
typedef struct gpuisa_parameter {
  // In bytes.
  uint32_t size;
  // In bytes, or 0 for the greatest power of 2 that divides its size, up to 16.
  uint32_t alignment;
  // Zero.
  uint32_t reserved[4];
} gpuisa_parameter;

// A kernel for a new file. Its registers are counted from its code.
typedef struct gpuisa_kernel {
  // The name that a launch finds it by.
  const char *name;
  // Its arguments, in order.
  const struct gpuisa_parameter *parameters;
  // How many there are.
  size_t parameter_count;
  // Its instructions, from its entry on.
  const uint8_t *code;
  // In bytes.
  size_t code_size;
  // The bytes of shared memory (LDS) of each workgroup, without what a launch adds.
  uint32_t shared_memory;
  // The bytes of scratch (local) memory of each thread.
  uint32_t stack;
  // The most threads that a workgroup may have, or 0 for as many as its registers allow.
  uint32_t max_threads;
  // Zero.
  uint32_t reserved[7];
} gpuisa_kernel;

// A kind of file.
typedef uint32_t gpuisa_file_format;

// A code object or a cubin in a file.
typedef struct gpuisa_member {
  // Its place among all that the file holds, PTX and bitcode too.
  size_t index;
  // The chip that it is for.
  gpuisa_target target;
  // Zero.
  uint32_t reserved[5];
} gpuisa_member;

// A kernel's resources, as its file states them.
typedef struct gpuisa_kernel_info {
  // Its symbol's name, which lasts until the module is closed.
  const char *name;
  // In bytes.
  uint64_t code_size;
  // The bytes of shared memory (LDS) of each workgroup, without what a launch adds.
  uint64_t shared_memory;
  // The bytes of scratch (local) memory of each thread.
  uint64_t scratch;
  // The bytes of all its arguments, hidden ones too.
  uint64_t arguments_size;
  // The chip, in the kernel's wave size.
  gpuisa_target target;
  // Those of each thread: AMD's VGPRs, or SASS's R registers.
  uint32_t registers;
  // AMD's AGPRs.
  uint32_t accumulation_registers;
  // AMD's SGPRs, or `GPUISA_NONE` where the file states no count.
  uint32_t scalar_registers;
  // Zero.
  uint32_t reserved[6];
} gpuisa_kernel_info;

// Where one of a kernel's arguments is.
typedef struct gpuisa_argument_info {
  // In bytes, from the first argument.
  uint64_t offset;
  // In bytes.
  uint64_t size;
  // Zero.
  uint32_t reserved[4];
} gpuisa_argument_info;

// One edit. Its place is one of the module as it is, whatever other edits there are.
typedef struct gpuisa_edit {
  // One of `GPUISA_EDIT_*`.
  uint32_t kind;
  // "symbol", "symbol+offset" or an address.
  const char *place;
  // The new instructions, which can name the module's symbols. If it is null, `code` has them.
  const char *text;
  // Their bytes, as an assembler makes them.
  const uint8_t *code;
  // In bytes.
  size_t code_size;
  // Zero.
  uint32_t reserved[4];
} gpuisa_edit;

// What to do about hazards.
typedef uint32_t gpuisa_on_hazards;

// The file breaks the rules of its format.
#define GPUISA_ERROR_DAMAGED 512

// The file holds no code that gpuisa reads, or the vendor has no such kind of file.
#define GPUISA_ERROR_UNSUPPORTED 513

// Neither the input nor the caller states the target.
#define GPUISA_ERROR_NO_TARGET 514

// The input is past a stated limit.
#define GPUISA_ERROR_TOO_LARGE 515

// The file would be wrong.
#define GPUISA_ERROR_REFUSED 516

// A bug in gpuisa stopped the call.
#define GPUISA_ERROR_INTERNAL 517

// In place of a target: the one that the input states.
#define GPUISA_STATED_TARGET 4294967295

// What hipModuleLoadData or cuModuleLoadData takes: a code object, or a cubin.
#define GPUISA_FORMAT_LOADABLE 0

// AMD: a relocatable object, for a linker.
#define GPUISA_FORMAT_OBJECT 1

// Edits that add a hazard are refused. Those that the file had do not count.
#define GPUISA_ON_HAZARDS_REFUSE 0

// Each edited function gets the waits, no-ops and control bits that it lacks. Without an edit, all do.
#define GPUISA_ON_HAZARDS_MEND 1

// They are not looked for.
#define GPUISA_ON_HAZARDS_ALLOW 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Frees the bytes, and leaves the buffer empty. It may be null, or empty already.
void gpuisa_buffer_free(struct gpuisa_buffer *buffer);

// What a kernel starts with, by the name that it has in text: ".kernarg_ptr", ".param.0",
// ".workitem_id.x". That is a register or an integer. The kernel's code plays no part.
gpuisa_status gpuisa_kernel_start(gpuisa_target target,
                                  const struct gpuisa_kernel *kernel,
                                  const char *name,
                                  gpuisa_operand *operand,
                                  gpuisa_error *error);

// The file that has these kernels.
gpuisa_status gpuisa_make_file(gpuisa_target target,
                               const struct gpuisa_kernel *kernels,
                               size_t count,
                               gpuisa_file_format format,
                               struct gpuisa_buffer *file,
                               gpuisa_error *error);

// The file that `gpuisa asm` makes of a text, which can include no other. The target may be
// `GPUISA_STATED_TARGET`. An error's message has the line of the first fault.
gpuisa_status gpuisa_assemble_file(gpuisa_target target,
                                   const char *text,
                                   size_t length,
                                   gpuisa_file_format format,
                                   struct gpuisa_buffer *file,
                                   gpuisa_error *error);

// Those that gpuisa can read. A file that is one itself has just that.
gpuisa_status gpuisa_members(const uint8_t *file,
                             size_t size,
                             struct gpuisa_member *members,
                             size_t capacity,
                             size_t *count,
                             gpuisa_error *error);

// The bytes of the member at `index`, unpacked.
gpuisa_status gpuisa_extract_member(const uint8_t *file,
                                    size_t size,
                                    size_t index,
                                    struct gpuisa_buffer *member,
                                    gpuisa_error *error);

// The file with `member` in place of the one at `index`, which must be for the same chip. Inside a
// host's library nothing can move, so there it must fit.
gpuisa_status gpuisa_replace_member(const uint8_t *file,
                                    size_t size,
                                    size_t index,
                                    const uint8_t *member,
                                    size_t member_size,
                                    struct gpuisa_buffer *new_file,
                                    gpuisa_error *error);

// Opens a copy of the bytes. Raw code needs a target, and for a file it may be `GPUISA_STATED_TARGET`.
// For a container, see `gpuisa_extract_member`.
gpuisa_status gpuisa_module_open(gpuisa_target target,
                                 const uint8_t *bytes,
                                 size_t size,
                                 struct gpuisa_module **module,
                                 gpuisa_error *error);

// Frees it. It may be null.
void gpuisa_module_close(struct gpuisa_module *module);

// Its kernels, in the order of their code.
gpuisa_status gpuisa_module_kernels(const struct gpuisa_module *module,
                                    struct gpuisa_kernel_info *kernels,
                                    size_t capacity,
                                    size_t *count);

// The arguments that a launch gives to the kernel with this index, where the file lists them.
gpuisa_status gpuisa_module_arguments(const struct gpuisa_module *module,
                                      size_t kernel,
                                      struct gpuisa_argument_info *arguments,
                                      size_t capacity,
                                      size_t *count);

// The text that `gpuisa dis` gives: of the function with this name, or for null of all code. `flags`
// are any of `GPUISA_LIST_*`.
gpuisa_status gpuisa_module_list(const struct gpuisa_module *module,
                                 const char *function,
                                 uint32_t flags,
                                 struct gpuisa_buffer *text,
                                 gpuisa_error *error);

// The module's file with all these edits, and with its references and resources kept true.
gpuisa_status gpuisa_module_edit(const struct gpuisa_module *module,
                                 const struct gpuisa_edit *edits,
                                 size_t count,
                                 gpuisa_on_hazards on_hazards,
                                 struct gpuisa_buffer *file,
                                 gpuisa_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUISA_PROGRAM_H */
