//! The committed headers are those that the source and the spec give. `cargo header` writes them.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use gpuisa_ffi::{GPUISA_VERSION, GPUISA_WAVE64};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn functions_and_types() -> String {
    let config = cbindgen::Config::from_file(format!("{FOLDER}/cbindgen.toml")).unwrap();
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(format!("{FOLDER}/src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    let header = String::from_utf8(header).unwrap();
    // cbindgen passes over a constant whose value it cannot read.
    header.replacen("#define GPUISA_TEXT_SIZE 512\n", "#define GPUISA_TEXT_SIZE 512\n\n\
        // In place of a text's length: it ends at its NUL.\n#define GPUISA_NUL_TERMINATED SIZE_MAX\n", 1)
}

/// The constants of one or more of the tables' `for_each` macros.
macro_rules! constants {
    ($($list:ident),+) => {[$(&gpuisa_tables::$list!(pairs)[..]),+].concat()};
}
macro_rules! pairs {
    ($($constant:ident $name:literal $number:literal,)*) => {[$((stringify!($constant), $number as u32)),*]};
}

fn numbers() -> String {
    let lists = [
        ("TARGETS", "TARGET_", constants!(for_each_chip)),
        ("FILES", "FILE_", constants!(for_each_register_file)),
        ("AMD_ENCODINGS", "ENCODING_", constants!(for_each_amd_encoding)),
        ("AMD_MODIFIERS", "MODIFIER_", constants!(for_each_amd_modifier)),
        ("AMD_OPCODES", "", constants!(for_each_amd_opcode, for_each_amd_opcode_alias)),
        ("DESCRIPTOR_FIELDS", "DESCRIPTOR_", constants!(for_each_amd_descriptor_field)),
        ("SASS_ENCODINGS", "SASS_ENCODING_", constants!(for_each_sass_encoding)),
        ("SASS_KEYWORDS", "SASS_KEYWORD_", constants!(for_each_sass_keyword)),
        ("SASS_SUFFIXES", "SASS_SUFFIX_", constants!(for_each_sass_suffix)),
        ("SASS_MODIFIERS", "SASS_MODIFIER_", constants!(for_each_sass_modifier)),
        ("SASS_OPCODES", "SASS_", constants!(for_each_sass_opcode)),
    ];
    let mut out = String::from(
        "// The numbers of targets, register files, encodings, modifiers and opcodes, which never change.\n\
         // Made from tables/spec by `cargo header`. Include gpuisa.h, not this file.\n\
         //\n\
         // Each list calls X(name, number) for its entries. The enum behind it gives them their C names.\n\n\
         #ifndef GPUISA_NUMBERS_H\n#define GPUISA_NUMBERS_H\n",
    );
    for (list, prefix, entries) in lists {
        write!(
            out,
            "\n// GPUISA_{prefix}{} and so on.\n#define GPUISA_EACH_OF_{list}(X)",
            entries[0].0
        )
        .unwrap();
        for (name, number) in entries {
            write!(out, " \\\n  X({name}, {number})").unwrap();
        }
        writeln!(out, "\n#define GPUISA_ENTRY(name, number) GPUISA_{prefix}##name = number,")
            .unwrap();
        writeln!(out, "enum {{ GPUISA_EACH_OF_{list}(GPUISA_ENTRY) }};\n#undef GPUISA_ENTRY")
            .unwrap();
    }
    out + "\n#endif  // GPUISA_NUMBERS_H\n"
}

fn headers() -> [(&'static str, String); 2] {
    [("include/gpuisa.h", functions_and_types()), ("include/gpuisa/numbers.h", numbers())]
}

#[test]
fn the_headers_are_current() {
    for (name, text) in headers() {
        let committed = fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
        assert!(committed == text, "ffi/{name} is out of date: run `cargo header`");
    }
}

#[test]
#[ignore = "`cargo header` runs it"]
fn write_the_headers() {
    for (name, text) in headers() {
        fs::write(Path::new(FOLDER).join(name), text).unwrap();
    }
}

#[test]
fn the_constants_that_are_written_out_are_the_library_s() {
    let parts = [GPUISA_VERSION >> 16, GPUISA_VERSION >> 8 & 0xff, GPUISA_VERSION & 0xff];
    assert_eq!(parts.map(|part| part.to_string()).join("."), env!("CARGO_PKG_VERSION"));
    let wide = gpuisa::Target::GFX1100.with_wave_size(gpuisa::WaveSize::Wave64).unwrap();
    assert_eq!(wide.number(), gpuisa::Target::GFX1100.number() | GPUISA_WAVE64);
}
