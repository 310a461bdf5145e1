//! Files that hold GPU code in a wrapper that only the vendors' tools open.

use anyhow::{Result, bail};
use object::Object;

use super::{File, elf};

const CUOBJDUMP: &str = "`cuobjdump -xelf all FILE` extracts its cubins";
const OBJDUMP: &str = "`llvm-objdump --offloading FILE` extracts its code objects";
const BUNDLER: &str = "`clang-offload-bundler --type=o --input=FILE --list` names its targets, and \
    `--unbundle --targets=NAME --output=OUT` in place of `--list` extracts one";
const EITHER: &str = "`cuobjdump -xelf all FILE` extracts any CUDA code, and \
    `llvm-objdump --offloading FILE` any HIP code";

/// How a file starts, what it is then, and how to get at its code.
const MAGICS: [(&[u8], &str, &str); 8] = [
    (b"\x50\xed\x55\xba", "a CUDA fat binary", CUOBJDUMP),
    (b"__CLANG_OFFLOAD_BUNDLE__", "a HIP fat binary", BUNDLER),
    (b"CCOB", "a compressed HIP fat binary", BUNDLER),
    (b"\x10\xff\x10\xad", "an LLVM offload binary", OBJDUMP),
    (b"!<arch>\n", "a static library", "`ar x FILE` extracts its objects"),
    (b"MZ\x90\0", "a Windows program or library", EITHER),
    (b"MZx\0", "a Windows program or library", EITHER),
    (b"BC\xc0\xde", "LLVM bitcode", "`llc -filetype=obj FILE` compiles it"),
];

/// The same by the name of a section.
const SECTIONS: [(&str, &str, &str); 4] = [
    (".nv_fatbin", "a host program or library with CUDA code", CUOBJDUMP),
    ("__nv_relfatbin", "a host object with CUDA code", CUOBJDUMP),
    (".hip_fatbin", "a host program or library with HIP code", OBJDUMP),
    (".llvm.offloading", "a host object with offloaded code", OBJDUMP),
];

/// Fails for such a file, and says what to do with it.
pub fn refuse(file: &File) -> Result<()> {
    let by_magic = MAGICS.iter().find(|(magic, ..)| file.bytes.starts_with(magic));
    let by_section = || {
        let host = elf::parse(&file.bytes).ok()?;
        let found = SECTIONS.iter().find(|(name, ..)| host.section_by_name(name).is_some());
        found.map(|(_, kind, advice)| (kind, advice))
    };
    match by_magic.map(|(_, kind, advice)| (kind, advice)).or_else(by_section) {
        Some((kind, advice)) => {
            bail!("{} is {kind}: {}", file.name, advice.replace("FILE", &file.name))
        }
        None => Ok(()),
    }
}
