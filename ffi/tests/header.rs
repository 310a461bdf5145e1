//! The committed headers are those that the source and the spec give. `cargo header` writes them.

mod lists;

use std::path::Path;
use std::{env, fs};

use gpuisa_ffi::{GPUISA_VERSION, GPUISA_WAVE64};
use lists::List;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// The header of the crate in `folder`.
fn declarations(folder: &str) -> String {
    let config = cbindgen::Config::from_file(format!("{folder}/cbindgen.toml")).unwrap();
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(format!("{folder}/src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

fn functions_and_types() -> String {
    let header = declarations(FOLDER);
    // cbindgen passes over a constant whose value it cannot read.
    header.replacen("#define GPUISA_TEXT_SIZE 512\n", "#define GPUISA_TEXT_SIZE 512\n\n\
        // In place of a text's length: it ends at its NUL.\n#define GPUISA_NUL_TERMINATED SIZE_MAX\n", 1)
}

const NUMBERS_START: &str = r#"// The numbers of targets, register files, encodings, modifiers and opcodes, which never change.
// Made from tables/spec by `cargo header`. Include gpuisa.h, not this file.
//
// Each list calls a macro with the name and number of each entry. The enum behind it gives them their
// C names.

#ifndef GPUISA_NUMBERS_H
#define GPUISA_NUMBERS_H

// A name that starts with a digit can also be written as in Rust, behind one more underscore. C++
// reserves such names.
#if defined(__clang__) && __clang_major__ >= 13
#define GPUISA_UNDERSCORED(...) \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wreserved-identifier\"") \
  __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define GPUISA_UNDERSCORED(...) __VA_ARGS__
#endif
"#;

/// The parameter has a name that no entry can have.
fn list_macro(name: &str, entries: &[(&str, u32)]) -> String {
    let calls = entries.iter().map(|(name, number)| format!(" \\\n  entry({name}, {number})"));
    format!("#define {name}(entry){}\n", String::from_iter(calls))
}

fn numbers() -> String {
    let mut out = NUMBERS_START.to_owned();
    for List { name, c_prefix, entries, .. } in lists::all() {
        let plain = Vec::from_iter(entries.iter().map(|&(it, number)| (lists::plain(it), number)));
        let underscored = Vec::from_iter(entries.into_iter().filter(|(it, _)| it.starts_with('_')));
        out += &format!("\n// GPUISA_{c_prefix}{} and so on.\n", plain[0].0);
        out += &list_macro(&format!("GPUISA_EACH_OF_{name}"), &plain);
        let mut enums = format!("enum {{ GPUISA_EACH_OF_{name}(GPUISA_ENTRY) }};");
        if !underscored.is_empty() {
            let each = format!("GPUISA_EACH_UNDERSCORED_OF_{name}");
            out += &list_macro(&each, &underscored);
            enums += &format!("\nGPUISA_UNDERSCORED(enum {{ {each}(GPUISA_ENTRY) }};)");
        }
        out += &format!("#define GPUISA_ENTRY(name, number) GPUISA_{c_prefix}##name = number,\n");
        out += &format!("{enums}\n#undef GPUISA_ENTRY\n");
    }
    out + "\n#endif  // GPUISA_NUMBERS_H\n"
}

fn headers() -> [(&'static str, String); 3] {
    [
        ("include/gpuisa.h", functions_and_types()),
        ("include/gpuisa/numbers.h", numbers()),
        ("program/include/gpuisa/program.h", declarations(&format!("{FOLDER}/program"))),
    ]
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
