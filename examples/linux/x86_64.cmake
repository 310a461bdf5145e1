# A CMake toolchain for the Linux kernel on x86-64. Rust's target has no floating-point unit and no red zone.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "")
set(GPUISA_RUST_TARGET x86_64-unknown-none CACHE STRING "")
# The tracker's frames are too large for a kernel's stack.
set(GPUISA_HAZARD OFF CACHE BOOL "")
# The `core` that comes with Rust needs a global offset table, which a module lacks, so it is built anew.
set(GPUISA_CARGO_FLAGS -Zbuild-std=core "--config=${CMAKE_CURRENT_LIST_DIR}/x86_64.toml" CACHE STRING "")
