//! The code in a file: sections, cut into parts at each symbol.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use gpuisa::{Instruction, Target};

use super::{File, container, elf};
use crate::diagnostic;
use crate::options::TargetOptions;

/// Code at consecutive addresses.
pub struct Section<'a> {
    /// `None` for raw code.
    pub name: Option<Cow<'a, str>>,
    /// Its number in an ELF file.
    pub index: usize,
    pub address: u64,
    pub size: usize,
    /// In order, and with no gaps.
    pub parts: Vec<Part<'a>>,
}

/// The code from one symbol to the next. Decoding starts afresh at each part.
pub struct Part<'a> {
    pub symbol: Option<Cow<'a, str>>,
    /// What the symbol says, which may take in later parts, or leave out padding.
    pub symbol_size: u64,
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
    container::refuse(file)?;
    if code.starts_with(&object::elf::ELFMAG) {
        return elf::sections(code, options).with_context(|| format!("cannot use {}", file.name));
    }
    let part = Part { symbol: None, symbol_size: 0, target: options.required()?, address: 0, code };
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if code.len() >= 8 && code.iter().all(is_text) {
        let name = &file.name;
        diagnostic::warning(format_args!("{name} looks like text: give --hex or --words if so"));
    }
    Ok(vec![Section { name: None, index: 0, address: 0, size: code.len(), parts: vec![part] }])
}

/// Keeps only the code of the function `name`, with the symbols within it.
pub fn keep_function(sections: &mut Vec<Section>, name: &str) -> Result<()> {
    const NAMES_SHOWN: usize = 10;
    let names = || sections.iter().flat_map(|it| &it.parts).filter_map(|it| it.symbol.as_deref());
    if names().all(|other| other != name) {
        let has_like = names().any(|other| other.contains(name));
        let like = names().filter(|other| !has_like || other.contains(name)).take(NAMES_SHOWN);
        match Vec::from_iter(like.map(|other| other.escape_debug().to_string())).join(", ") {
            like if like.is_empty() => {
                bail!("there is no function `{name}`: the input has no symbols")
            }
            like => bail!("there is no function `{name}`; try {like}"),
        }
    }
    sections.retain_mut(|section| {
        let is_named = |part: &Part| part.symbol.as_deref() == Some(name);
        let Some(first) = section.parts.iter().position(is_named) else { return false };
        let Part { address, symbol_size, .. } = section.parts[first];
        section.parts.drain(..first);
        section.parts.retain(|part| part.address - address < symbol_size.max(1));
        section.address = address;
        section.size = section.parts.iter().map(|part| part.code.len()).sum();
        true
    });
    Ok(())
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
    pub fn end(&self) -> u64 {
        self.address + self.code.len() as u64
    }

    /// Covers every byte of the part.
    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let Self { target, address, code, .. } = *self;
        let mut instructions = gpuisa::instructions(target, code);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (offset, decoded) = instructions.next()?;
                let bytes = &code[offset..instructions.offset()];
                Some(Item { address: address + offset as u64, bytes, decoded })
            },
        )
    }
}
