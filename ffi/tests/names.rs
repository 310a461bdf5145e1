//! Every name of the spec compiles in C and in C++, with its number.

#![cfg(unix)]

mod lists;

use std::io::Write;
use std::process::{Command, Stdio};

/// They come first, since they define many short names as macros.
const SYSTEM_HEADERS: [&str; 8] =
    ["errno", "fcntl", "math", "signal", "stdio", "sys/mman", "sys/socket", "termios"];

/// Each name with this prefix, in both of its spellings, and its number.
fn names(prefix: impl Fn(&lists::List) -> Option<String>) -> Vec<(String, u32)> {
    let mut names = Vec::new();
    for list in lists::all() {
        let Some(prefix) = prefix(&list) else { continue };
        for (constant, number) in list.entries {
            let plain = format!("{prefix}{}", lists::plain(constant));
            assert!(!plain.contains("__"), "C++ reserves {plain} of {}", list.name);
            names.extend([(plain, number), (format!("{prefix}{constant}"), number)]);
        }
    }
    names
}

fn compile(compiler: &str, flags: [&str; 2], text: &str) {
    let mut child = Command::new(compiler)
        .args(flags)
        .args(["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude", "-"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let includes = SYSTEM_HEADERS.map(|name| format!("#include <{name}.h>\n")).concat();
    child.stdin.take().unwrap().write_all((includes + text).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_name_compiles_in_c() {
    let names = names(|list| Some(format!("GPUISA_{}", list.c_prefix)));
    let checks =
        names.iter().map(|(name, number)| format!("_Static_assert({name} == {number}, \"\");\n"));
    compile(
        "cc",
        ["-xc", "-std=gnu11"],
        &format!("#include <gpuisa.h>\n{}", String::from_iter(checks)),
    );
}

#[test]
#[ignore = "it needs a C++ compiler, and `.ci/run` runs it"]
fn every_name_compiles_in_cpp() {
    const START: &str = "#include <gpuisa.hpp>
        template <typename Name> constexpr unsigned number(Name name) { return unsigned(name); }
        constexpr unsigned number(gpuisa::Modifier name) { return name.number; }\n";
    let names = names(|list| list.cpp_prefix.map(|prefix| format!("gpuisa::{prefix}")));
    let checks =
        names.iter().map(|(name, number)| format!("static_assert(number({name}) == {number});\n"));
    compile("c++", ["-xc++", "-std=c++17"], &format!("{START}{}", String::from_iter(checks)));
}
