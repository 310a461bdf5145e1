//! The code in a file: sections, cut into parts at each symbol.

use std::borrow::Cow;

use anyhow::{Context, Result};
use gpuisa::{Instruction, Target};

use super::{File, elf};
use crate::diagnostic;
use crate::options::TargetOptions;

/// Code at consecutive addresses.
pub struct Section<'a> {
    /// `None` for raw code.
    pub name: Option<Cow<'a, str>>,
    pub address: u64,
    pub size: usize,
    /// In order, and with no gaps.
    pub parts: Vec<Part<'a>>,
}

/// The code from one symbol to the next. Decoding starts afresh at each part.
pub struct Part<'a> {
    pub symbol: Option<Cow<'a, str>>,
    pub target: Target,
    pub address: u64,
    pub code: &'a [u8],
}

/// An instruction, or bytes that are not one.
pub struct Item<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
    pub decoded: Result<Instruction, gpuisa::Error>,
}

/// The executable sections of an ELF file, or any other file as one section of raw code.
pub fn sections<'a>(file: &'a File, options: &TargetOptions) -> Result<Vec<Section<'a>>> {
    let code = &file.bytes[..];
    if code.starts_with(&object::elf::ELFMAG) {
        return elf::sections(code, options).with_context(|| format!("cannot use {}", file.name));
    }
    let part = Part { symbol: None, target: options.required()?, address: 0, code };
    let is_hex_text = |byte: &u8| byte.is_ascii_hexdigit() || b"x,[] \t\r\n".contains(byte);
    if code.len() >= 8 && code.iter().all(is_hex_text) {
        let name = &file.name;
        diagnostic::warning(format_args!("{name} looks like text: give --hex or --words if so"));
    }
    Ok(vec![Section { name: None, address: 0, size: code.len(), parts: vec![part] }])
}

impl Section<'_> {
    /// Names `address` in a message.
    pub fn place(&self, address: u64) -> String {
        match &self.name {
            Some(name) => format!("address {address:#x} of {}", name.escape_debug()),
            None => format!("offset {address:#x}"),
        }
    }
}

impl<'a> Part<'a> {
    /// Covers every byte of the part.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let Self { target, address, code, .. } = *self;
        let mut instructions = gpuisa::instructions(target, code);
        std::iter::from_fn(move || {
            let (offset, decoded) = instructions.next()?;
            let bytes = &code[offset..instructions.offset()];
            Some(Item { address: address + offset as u64, bytes, decoded })
        })
    }
}
