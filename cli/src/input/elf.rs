//! AMD code objects, relocatable or linked, and cubins: their target, code, symbols and wave sizes.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use gpuisa::{Target, Vendor, WaveSize};
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind, elf};

use super::program::{Part, Section};
use crate::diagnostic;
use crate::options::TargetOptions;

type Elf<'a> = ElfFile64<'a, LittleEndian>;
type Symbol<'a, 'file> = ElfSymbol64<'a, 'file, LittleEndian>;

/// `EF_AMDGPU_FEATURE_XNACK_V4`, and its two values that a target's name can state.
const XNACK_MASK: u32 = 0x300;
const XNACK_SETTINGS: [(u32, &str); 2] = [(0x200, ":xnack-"), (0x300, ":xnack+")];

/// Where a kernel descriptor has its `kernel_code_properties`, and their `ENABLE_WAVEFRONT_SIZE32`.
const PROPERTIES_OFFSET: u64 = 56;
const PROPERTY_WAVE32: u16 = 1 << 10;

pub fn sections<'a>(bytes: &'a [u8], options: &TargetOptions) -> Result<Vec<Section<'a>>> {
    let file =
        Elf::parse(bytes).context("it is damaged, or not a 64-bit little-endian ELF file")?;
    let has_full_table = file.symbol_table().is_some();
    let symbols = if has_full_table { file.symbols() } else { file.dynamic_symbols() };
    let symbols: Vec<_> = symbols.filter(|symbol| symbol.kind() != SymbolKind::Section).collect();
    let modes = Modes::new(&file, &symbols, options)?;

    let mut by_section: HashMap<_, Vec<_>> = HashMap::new();
    for symbol in &symbols {
        by_section.entry(symbol.section_index()).or_default().push(symbol);
    }
    let sections: Vec<_> = (file.sections().filter(|section| section.kind() == SectionKind::Text))
        .map(|section| {
            let symbols = by_section.remove(&Some(section.index())).unwrap_or_default();
            cut_at_symbols(&section, symbols, &modes)
        })
        .collect::<Result<_>>()?;
    ensure!(!sections.is_empty(), "it has no executable section");
    Ok(sections)
}

fn cut_at_symbols<'a>(
    section: &ElfSection64<'a, '_, LittleEndian>,
    mut symbols: Vec<&Symbol<'a, '_>>,
    modes: &Modes,
) -> Result<Section<'a>> {
    let (address, code) = (section.address(), section.data()?);
    let end = address.checked_add(code.len() as u64).context("a section's address overflows")?;
    symbols.retain(|symbol| (address..=end).contains(&symbol.address()));
    symbols.sort_by_key(|symbol| symbol.address());

    let mut parts = Vec::new();
    let mut open = Part { symbol: None, target: modes.elsewhere, address, code };
    let mut kernel: Option<(Target, u64)> = None;
    for symbol in symbols {
        let (name, address) = (symbol.name_bytes()?, symbol.address());
        // A label within a kernel, or a second name for it, does not end its wave size.
        let current = kernel.filter(|(_, last)| address <= *last);
        let last = address.saturating_add(symbol.size().saturating_sub(1));
        kernel = modes.kernels.get(name).map(|target| (*target, last)).or(current);

        let (before, code) = open.code.split_at((address - open.address) as usize);
        parts.push(Part { code: before, ..open });
        let target = kernel.map_or(modes.elsewhere, |(target, _)| target);
        open = Part { symbol: Some(String::from_utf8_lossy(name)), target, address, code };
    }
    parts.push(open);
    parts.retain(|part| part.symbol.is_some() || !part.code.is_empty());
    let name = Some(String::from_utf8_lossy(section.name_bytes()?));
    Ok(Section { name, address, size: code.len(), parts })
}

/// The target of each piece of code, with its wave size.
struct Modes<'a> {
    kernels: HashMap<&'a [u8], Target>,
    /// For functions, which have no descriptor.
    elsewhere: Target,
}

impl<'a> Modes<'a> {
    fn new(file: &Elf<'a>, symbols: &[Symbol<'a, '_>], options: &TargetOptions) -> Result<Self> {
        let chip = chip(file, options.target)?;
        let mut kernels = HashMap::new();
        for symbol in symbols.iter().filter(|symbol| symbol.is_definition()) {
            if let Some(kernel) = symbol.name_bytes()?.strip_suffix(b".kd") {
                let name = kernel.escape_ascii();
                let size =
                    wave_size(file, symbol).with_context(|| format!("{name}.kd is cut short"));
                kernels.insert(kernel, chip.with_wave_size(size?).unwrap_or(chip));
            }
        }
        // Functions run in the waves of the kernels that call them.
        let first = kernels.values().next().copied();
        let common = first.filter(|first| kernels.values().all(|target| target == first));
        Ok(Self { elsewhere: options.in_wave_size(common.unwrap_or(chip))?, kernels })
    }
}

fn wave_size(file: &Elf, descriptor: &Symbol) -> Option<WaveSize> {
    let section = file.section_by_index(descriptor.section_index()?).ok()?;
    let address = descriptor.address().checked_add(PROPERTIES_OFFSET)?;
    let properties = u16::from_le_bytes(*section.data_range(address, 2).ok()??.first_chunk()?);
    Some(if properties & PROPERTY_WAVE32 != 0 { WaveSize::Wave32 } else { WaveSize::Wave64 })
}

/// The chip that the header names, unless the command line overrules it.
fn chip(file: &Elf, given: Option<Target>) -> Result<Target> {
    let header = file.elf_header();
    let flags = header.e_flags(LittleEndian);
    let stated = match header.e_machine(LittleEndian) {
        elf::EM_AMDGPU => Target::from_elf_number(Vendor::Amd, flags as u8),
        elf::EM_CUDA => super::cubin::chip(file),
        machine => {
            bail!("it is not an AMD GPU code object or a cubin: its ELF machine is {machine}")
        }
    };
    match (stated, given) {
        (Ok(stated), Some(given)) if stated.name() != given.name() => {
            diagnostic::warning(format_args!("the file is for {stated}, but is read as {given}"));
            Ok(given)
        }
        (_, Some(given)) => Ok(given),
        (Err(error), None) => bail!("{error}; `gpuisa targets` lists those that are known"),
        (Ok(stated), None) if stated.vendor() == Vendor::Nvidia => Ok(stated),
        (Ok(stated), None) => {
            let setting = XNACK_SETTINGS.iter().find(|(value, _)| flags & XNACK_MASK == *value);
            Ok(format!("{stated}{}", setting.map_or("", |(_, text)| text)).parse()?)
        }
    }
}
