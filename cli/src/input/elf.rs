//! AMD code objects, relocatable or linked, and cubins: their target, code, symbols and wave sizes.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use gpuisa::amd::kernel::Descriptor;
use gpuisa::{Target, Vendor};
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind, elf};

use super::program::{Part, Section};
use crate::diagnostic;
use crate::options::TargetOptions;

pub type Elf<'a> = ElfFile64<'a, LittleEndian>;
type Symbol<'a, 'file> = ElfSymbol64<'a, 'file, LittleEndian>;

/// From this version of AMD's ABI on, the flags state the settings of a target ID.
const TARGET_ID_ABI: u8 = 2;
/// The mask and the value of each setting that a target's name can state.
const SETTINGS: [(u32, u32, &str); 4] = [
    (0xc00, 0x800, ":sramecc-"),
    (0xc00, 0xc00, ":sramecc+"),
    (0x300, 0x200, ":xnack-"),
    (0x300, 0x300, ":xnack+"),
];
/// Names may share their bytes, but not so often that reading them takes longer than reading the file.
const NAME_BYTES_PER_BYTE: usize = 16;

pub fn parse(bytes: &[u8]) -> Result<Elf<'_>> {
    let file =
        Elf::parse(bytes).context("it is damaged, or not a 64-bit little-endian ELF file")?;
    let mut budget = NAME_BYTES_PER_BYTE * bytes.len();
    let names =
        file.sections().map(|it| it.name_bytes()).chain(symbols(&file).map(|it| it.name_bytes()));
    for name in names {
        let length = name.context("it is damaged")?.len();
        budget = budget.checked_sub(length).context("it is damaged: its names overlap")?;
    }
    Ok(file)
}

fn symbols<'a, 'file>(file: &'file Elf<'a>) -> impl Iterator<Item = Symbol<'a, 'file>> {
    let all = if file.symbol_table().is_some() { file.symbols() } else { file.dynamic_symbols() };
    all.filter(|symbol| symbol.kind() != SymbolKind::Section)
}

pub fn sections<'a>(bytes: &'a [u8], options: &TargetOptions) -> Result<Vec<Section<'a>>> {
    let file = parse(bytes)?;
    let modes = Modes::new(&file, options)?;
    let mut by_section: HashMap<_, Vec<_>> = HashMap::new();
    for symbol in symbols(&file) {
        by_section.entry(symbol.section_index()).or_default().push(symbol);
    }
    let sections: Vec<_> = (file.sections().filter(|section| section.kind() == SectionKind::Text))
        .map(|section| {
            let symbols = by_section.remove(&Some(section.index())).unwrap_or_default();
            cut_at_symbols(&section, symbols, &modes).context("it is damaged")
        })
        .collect::<Result<_>>()?;
    ensure!(!sections.is_empty(), "it has no executable section");
    let size: usize = sections.iter().map(|section| section.size).sum();
    ensure!(size <= bytes.len(), "it is damaged: its sections overlap");
    Ok(sections)
}

fn cut_at_symbols<'a>(
    section: &ElfSection64<'a, '_, LittleEndian>,
    mut symbols: Vec<Symbol<'a, '_>>,
    modes: &Modes,
) -> Result<Section<'a>> {
    let (address, code) = (section.address(), section.data()?);
    let end = address.checked_add(code.len() as u64).context("a section's address overflows")?;
    symbols.retain(|symbol| (address..=end).contains(&symbol.address()));
    symbols.sort_by_key(|symbol| symbol.address());

    let mut parts = Vec::with_capacity(symbols.len() + 1);
    let mut open = Part { symbol: None, symbol_size: 0, target: modes.elsewhere, address, code };
    let mut kernel: Option<(Target, u64)> = None;
    for symbol in symbols {
        let (name, address, symbol_size) = (symbol.name_bytes()?, symbol.address(), symbol.size());
        // A label within a kernel, or a second name for it, does not end its wave size.
        let current = kernel.filter(|(_, last)| address <= *last);
        let last = address.saturating_add(symbol_size.saturating_sub(1));
        kernel = modes.kernels.get(name).map(|it| (it.target(), last)).or(current);

        let (before, code) = open.code.split_at((address - open.address) as usize);
        parts.push(Part { code: before, ..open });
        let target = kernel.map_or(modes.elsewhere, |(target, _)| target);
        let symbol = Some(String::from_utf8_lossy(name));
        open = Part { symbol, symbol_size, target, address, code };
    }
    parts.push(open);
    parts.retain(|part| part.symbol.is_some() || !part.code.is_empty());
    let name = Some(String::from_utf8_lossy(section.name_bytes()?));
    Ok(Section { name, index: section.index().0, address, size: code.len(), parts })
}

/// The target of each piece of code, with its wave size.
struct Modes<'a> {
    kernels: HashMap<&'a [u8], Descriptor>,
    /// For functions, which have no descriptor.
    elsewhere: Target,
}

impl<'a> Modes<'a> {
    fn new(file: &Elf<'a>, options: &TargetOptions) -> Result<Self> {
        let chip = chip(file, options.target)?;
        let kernels = descriptors(file, chip)?;
        // Functions run in the waves of the kernels that call them.
        let first = kernels.values().next().map(Descriptor::target);
        let common = first.filter(|&first| kernels.values().all(|it| it.target() == first));
        Ok(Self { elsewhere: options.in_wave_size(common.unwrap_or(chip))?, kernels })
    }
}

/// The descriptor of each AMD kernel, by the kernel's name.
pub fn descriptors<'a>(file: &Elf<'a>, chip: Target) -> Result<HashMap<&'a [u8], Descriptor>> {
    let read = |symbol: &Symbol| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let bytes = section.data_range(symbol.address(), Descriptor::LENGTH as u64).ok()??;
        Descriptor::from_bytes(chip, bytes).ok()
    };
    let mut kernels = HashMap::new();
    for symbol in symbols(file).filter(|it| it.is_definition() && chip.vendor() == Vendor::Amd) {
        if let Some(kernel) = symbol.name_bytes()?.strip_suffix(b".kd") {
            let fault = || format!("it is damaged: {}.kd is cut short", kernel.escape_ascii());
            kernels.insert(kernel, read(&symbol).with_context(fault)?);
        }
    }
    Ok(kernels)
}

/// The chip that the header names, unless the command line overrules it.
fn chip(file: &Elf, given: Option<Target>) -> Result<Target> {
    let header = file.elf_header();
    let flags = header.e_flags(LittleEndian);
    let stated = match header.e_machine(LittleEndian) {
        elf::EM_AMDGPU => Target::from_elf_number(Vendor::Amd, (flags as u8).into()),
        elf::EM_CUDA => super::cubin::chip(file),
        _ => bail!(
            "it is not an AMD GPU code object or a cubin, but a host file ({:?}) without GPU code",
            file.architecture()
        ),
    };
    match (stated, given) {
        (Ok(stated), Some(given)) if stated.name() != given.name() => {
            diagnostic::warning(format_args!("the file is for {stated}, but is read as {given}"));
            Ok(given)
        }
        (_, Some(given)) => Ok(given),
        (Err(error), None) => bail!("{error}; `gpuisa targets` lists those that are known"),
        (Ok(stated), None) if stated.vendor() == Vendor::Nvidia => Ok(stated),
        (Ok(stated), None) if header.e_ident.abi_version < TARGET_ID_ABI => Ok(stated),
        (Ok(stated), None) => {
            let settings = SETTINGS.iter().filter(|(mask, value, _)| flags & mask == *value);
            Ok(settings.fold(stated.to_string(), |name, (.., text)| name + text).parse()?)
        }
    }
}
