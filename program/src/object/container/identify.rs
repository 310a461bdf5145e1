//! Tells what a file is by its bytes.

use object::LittleEndian as LE;
use object::elf::{ELFMAG, EM_AMDGPU, EM_CUDA};
use object::read::elf::{FileHeader, SectionHeader};

use super::archive::{ARCHIVE, is_archive};
use super::format::Format;
use super::host::{HOST, is_windows_file};
use super::member::Content;
use super::run::{RUN, wrapper};
use crate::Result;
use crate::error::{ensure, error};
use crate::object::field::{Field, field};
use crate::object::{amd, cubin, elf};

const ELF_CLASS: Field = field(4, 1);
const ELF_MACHINE: Field = field(18, 2);
const BITCODE: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
/// How far into PTX its first directives are looked for.
const PTX_HEAD: usize = 4096;

/// How a file starts that is never code, and what it is then.
const NEVER_CODE: [(&[u8], &str); 9] = [
    (b"\x1f\x8b\x08", "a gzip file: unpack it with `gzip -d`"),
    (b"PK\x03\x04", "a zip file: unpack it with `unzip`"),
    (b"PK\x05\x06", "an empty zip file"),
    (b"\xfd7zXZ\0", "an xz file: unpack it with `xz -d`"),
    (b"\x28\xb5\x2f\xfd", "a zstd file: unpack it with `zstd -d`"),
    (b"BZh91AY&SY", "a bzip2 file: unpack it with `bzip2 -d`"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip file: unpack it with `7z x`"),
    (BITCODE[0], "LLVM bitcode: compile it with `llc -filetype=obj`"),
    (BITCODE[1], "LLVM bitcode: compile it with `llc -filetype=obj`"),
];

/// Whether `file` is a host's executable, library or object, an archive, a bundle, an offload binary
/// or a fat binary. It may still be damaged, or hold no GPU code.
pub fn is_container(file: &[u8]) -> bool {
    format(file).is_some()
}

pub(super) fn format(bytes: &[u8]) -> Option<&'static Format> {
    match bytes {
        _ if bytes.starts_with(&ELFMAG) => (is_for_gpu(bytes) == Some(false)).then_some(&HOST),
        _ if wrapper(bytes).is_some() => Some(&RUN),
        _ if is_archive(bytes) => Some(&ARCHIVE),
        _ => is_windows_file(bytes).then_some(&HOST),
    }
}

fn is_for_gpu(elf: &[u8]) -> Option<bool> {
    Some([EM_AMDGPU, EM_CUDA].contains(&(ELF_MACHINE.get(elf).ok()? as u16)))
}

/// Fails for a file that is plainly no code object, cubin or raw code, and says what it is.
pub fn ensure_may_be_code(bytes: &[u8]) -> Result<()> {
    ensure!(!is_container(bytes), Unsupported, "it is a container: read each of its members");
    ensure!(!is_ptx(bytes), Unsupported, "it is PTX: compile it with `ptxas`");
    let known = NEVER_CODE.iter().find(|(magic, _)| bytes.starts_with(magic));
    known.map_or(Ok(()), |(_, what)| Err(error!(Unsupported, "it is {what}")))
}

fn is_ptx(bytes: &[u8]) -> bool {
    let lines = bytes[..bytes.len().min(PTX_HEAD)].split(|&byte| byte == b'\n');
    let mut directives = lines.map(<[u8]>::trim_ascii).filter(|line| line.starts_with(b"."));
    [&b".version "[..], b".target sm_"]
        .iter()
        .all(|start| directives.next().is_some_and(|line| line.starts_with(start)))
}

/// For what is no container.
pub(super) fn content(bytes: &[u8]) -> Result<Content> {
    Ok(match bytes {
        _ if bytes.starts_with(&ELFMAG) => code(bytes)?,
        _ if BITCODE.iter().any(|magic| bytes.starts_with(magic)) => Content::Bitcode,
        _ if is_ptx(bytes) => Content::Ptx,
        _ => Content::Other,
    })
}

fn code(bytes: &[u8]) -> Result<Content> {
    if ELF_CLASS.get(bytes)? == object::elf::ELFCLASS32.into() {
        return Ok(Content::OtherChip("a chip of 32 bits".into()));
    }
    let (header, sections) = (elf::header(bytes)?, elf::sections(bytes)?);
    Ok(match header.e_machine(LE) {
        EM_CUDA => cubin::chip(header, &sections)
            .map_or_else(|_| Content::OtherChip(cubin::chip_name(header)), Content::Code),
        _ => amd::chip(header, &sections)
            .map_or_else(|_| Content::OtherChip(amd::chip_name(header, &sections)), Content::Code),
    })
}

/// An ELF file without the zeros that a fat binary has put behind it.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    let length = || {
        let file = elf::header(bytes).ok()?;
        let sections = file.section_headers(LE, bytes).ok()?;
        let tables = [
            (file.e_shoff(LE), size_of_val(sections) as u64),
            (file.e_phoff(LE), size_of_val(file.program_headers(LE, bytes).ok()?) as u64),
        ];
        let extents = sections.iter().filter_map(|it| it.file_range(LE)).chain(tables);
        let ends =
            extents.filter_map(|(start, size)| usize::try_from(start.checked_add(size)?).ok());
        ends.filter(|&end| end <= bytes.len()).max()
    };
    let is_padding = |&length: &usize| bytes[length..].iter().all(|&byte| byte == 0);
    length().filter(is_padding).map_or(bytes, |length| &bytes[..length])
}
