# The static C libraries, as a subproject for Meson. CMake builds them. docs/c-builds.md has the recipe.
project('gpuisa', 'c', license: 'MIT OR Apache-2.0', meson_version: '>= 1.0')

cc = meson.get_compiler('c')
cmake = find_program('cmake', native: true, version: '>= 3.21')
folder = meson.current_build_dir() / 'cmake'
options = [
  '-DCMAKE_C_COMPILER=' + ';'.join(cc.cmd_array()),
  '-DCMAKE_BUILD_TYPE=' + (get_option('optimization') == 's' ? 'MinSizeRel' : 'Release'),
  '-DCMAKE_ARCHIVE_OUTPUT_DIRECTORY=' + meson.current_build_dir(),
  '-DGPUISA_FAMILIES=' + ','.join(get_option('families')),
  '-DGPUISA_TEXT=' + get_option('text').to_string(),
  '-DGPUISA_HAZARD=' + get_option('hazard').to_string(),
  '-DGPUISA_RUST_TARGET=' + get_option('triple'),
]
system = host_machine.system()
if meson.is_cross_build()
  names = {'windows': 'Windows', 'darwin': 'Darwin', 'none': 'Generic'}
  options += ['-DCMAKE_SYSTEM_NAME=' + names.get(system, 'Linux'), '-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY']
endif
run_command(cmake, '-GNinja', '-S', meson.current_source_dir() / 'ffi', '-B', folder, options, check: true)

headers = include_directories('ffi/include')
number = cc.get_define('GPUISA_VERSION', prefix: '#include <gpuisa.h>', include_directories: headers).to_int()
version = '@0@.@1@.@2@'.format(number / 65536, number / 256 % 256, number % 256)

libraries = {'gpuisa': []}
if get_option('families').length() == 0 and get_option('text') and system != 'none'
  needs = []
  foreach name : system == 'windows' ? ['dbghelp', 'ntdll', 'userenv', 'ws2_32'] : ['pthread', 'dl', 'm']
    needs += cc.find_library(name)
  endforeach
  libraries += {'gpuisa-program': [needs, declare_dependency(include_directories: 'ffi/program/include')]}
endif

foreach name, needs : libraries
  # Cargo knows what is out of date. With the console, only one CMake runs in the folder at a time.
  archive = custom_target(
    output: cc.get_argument_syntax() == 'msvc' ? name + '.lib' : 'lib' + name + '.a',
    command: [cmake, '--build', folder, '--target', name.underscorify() + '_static'],
    build_always_stale: true,
    build_by_default: false,
    console: true,
  )
  meson.override_dependency(
    name,
    declare_dependency(link_with: archive, include_directories: headers, dependencies: needs, version: version),
  )
endforeach
