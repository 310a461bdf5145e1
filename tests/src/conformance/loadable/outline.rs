//! All that a linked file says, in lines that do not depend on its layout.

use anyhow::{Context, Result, ensure};
use object::read::elf::{Dyn, ElfFile64, ElfSymbol64, ProgramHeader, SectionHeader, VersionTable};
use object::{
    LittleEndian as LE, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
    SymbolKind, elf,
};

type File<'a> = ElfFile64<'a, LE>;
type Symbol<'a, 'f> = ElfSymbol64<'a, 'f, LE>;

const ABS64: u32 = 3;
const REL64: u32 = 5;
const LOW_HALVES: [u32; 2] = [8, 10];
const HIGH_HALVES: [u32; 2] = [9, 11];
const REL16: u32 = 14;

/// `object` is the relocatable file that it stands for, which tells where addresses are.
pub fn outline(bytes: &[u8], object: &[u8]) -> Result<Vec<String>> {
    let (file, object) = (File::parse(bytes)?, File::parse(object)?);
    let header = file.elf_header();
    let mut lines = vec![format!(
        "{:?} {:?} {:?} {:?}",
        header.e_ident, header.e_type, header.e_flags, header.e_entry
    )];
    // lld always signs there.
    for section in file.sections().filter(|it| it.name() != Ok(".comment")) {
        let (header, name) = (section.elf_section_header(), section.name()?);
        let link = file.section_by_index(header.link(LE)).and_then(|it| it.name()).unwrap_or("");
        lines.push(format!(
            "section {name}: {} {:#x} {link}",
            header.sh_type(LE),
            header.sh_flags(LE)
        ));
        ensure!(section.address().is_multiple_of(section.align().max(1)), "{name} is not aligned");
        if header.sh_type(LE) == elf::SHT_NOTE {
            lines.push(format!("notes {}", hex::encode(section.data()?)));
        }
    }
    for segment in file.elf_program_headers() {
        let (start, offset) = (segment.p_vaddr(LE), segment.p_offset(LE));
        ensure!(
            start.wrapping_sub(offset).is_multiple_of(segment.p_align(LE).max(1)),
            "a segment is not aligned"
        );
        let is_mapped = |address: u64, (at, size): (u64, u64)| {
            at == offset + (address - start) && at + size <= offset + segment.p_filesz(LE)
        };
        let held = file.sections().filter(|it| {
            let is_within =
                it.address() >= start && it.address() + it.size() <= start + segment.p_memsz(LE);
            it.address() != 0
                && it.size() != 0
                && is_within
                && it.file_range().is_none_or(|range| is_mapped(it.address(), range))
        });
        let mut names: Vec<_> = held.map(|it| it.name()).collect::<Result<_, _>>()?;
        names.sort();
        lines.push(format!("segment {:#x} {}: {names:?}", segment.p_type(LE), segment.p_flags(LE)));
        for entry in segment.dynamic(LE, bytes)?.unwrap_or_default() {
            let (tag, value) = (entry.d_tag(LE), entry.d_val(LE));
            let section = file
                .sections()
                .find(|it| entry.is_address(LE) && it.address() == value && it.size() != 0);
            lines.push(format!(
                "tag {tag:#x}: {}",
                section.map_or(Ok(value.to_string()), |it| it.name().map(String::from))?
            ));
        }
    }
    for (table, symbols) in [("symtab", file.symbols()), ("dynsym", file.dynamic_symbols())] {
        for symbol in symbols {
            let (entry, name) = (symbol.elf_symbol(), symbol.name()?);
            let home = match symbol.section_index() {
                Some(index) => file.section_by_index(index)?.name()?.into(),
                None => format!("{:?} {}", symbol.section(), symbol.address()),
            };
            lines.push(format!(
                "{table} {name}: {:#x} {} {} {home}",
                entry.st_info,
                entry.st_other,
                symbol.size()
            ));
        }
    }
    check_hashes(&file)?;
    lines.push(format!("{} relocations", file.dynamic_relocations().into_iter().flatten().count()));
    for symbol in object.symbols().filter(|it| it.size() != 0 && it.section_index().is_some()) {
        if let Some(linked) = file.symbols().find(|it| it.name() == symbol.name()) {
            lines.push(format!(
                "{} has {}",
                symbol.name()?,
                contents(&file, linked, &object, symbol)?
            ));
        }
    }
    Ok(lines)
}

fn check_hashes(file: &File) -> Result<()> {
    let (sections, symbols, versions) =
        (file.elf_section_table(), file.elf_dynamic_symbol_table(), VersionTable::default());
    let (plain, _) = sections.hash(LE, file.data())?.context("no .hash")?;
    let (gnu, _) = sections.gnu_hash(LE, file.data())?.context("no .gnu.hash")?;
    for symbol in file.dynamic_symbols().filter(|it| !it.is_undefined()) {
        let name = symbol.name_bytes()?;
        let found = [
            plain.find(LE, name, elf::hash(name), None, symbols, &versions),
            gnu.find(LE, name, elf::gnu_hash(name), None, symbols, &versions),
        ];
        ensure!(
            found.iter().all(|it| it.is_some_and(|it| it.0 == symbol.index())),
            "a hash table lacks {:?}",
            symbol.name()
        );
    }
    Ok(())
}

/// The bytes of a symbol, with what each address and distance leads to in place of its number.
fn contents(file: &File, linked: Symbol, object: &File, symbol: Symbol) -> Result<String> {
    let section = file.section_by_index(linked.section_index().context("no section")?)?;
    let mut bytes =
        section.data_range(linked.address(), linked.size())?.unwrap_or_default().to_vec();
    let (mut goals, mut sign) = (Vec::new(), 0);
    for (offset, relocation) in
        object.section_by_index(symbol.section_index().context("no section")?)?.relocations()
    {
        let Some(offset) = offset.checked_sub(symbol.address()).filter(|&it| it < symbol.size())
        else {
            continue;
        };
        let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(named)) =
            (relocation.flags(), relocation.target())
        else {
            continue;
        };
        let (site, width) = (
            linked.address() + offset,
            match r_type {
                ABS64 | REL64 => 8,
                REL16 => 2,
                _ => 4,
            },
        );
        let field = &mut bytes[offset as usize..][..width];
        let value = field
            .iter()
            .rfold(i64::from(field[width - 1] as i8), |all, &byte| all << 8 | i64::from(byte));
        field.fill(0);
        // A section's addend has the place in it too. The rest counts from `s_getpc_b64`, or a descriptor.
        let past = match object.symbol_by_index(named)?.kind() {
            SymbolKind::Section if symbol.kind() == SymbolKind::Text => 4,
            SymbolKind::Section => 16,
            _ => relocation.addend(),
        };
        goals.push(match r_type {
            ABS64 => format!("{value} {}", loaded_at(file, site)?),
            REL16 => place(file, site.wrapping_add_signed(4 * value + 4))?,
            _ if HIGH_HALVES.contains(&r_type) => format!("high half {}", value - sign),
            _ => place(file, site.wrapping_add_signed(value - past))?,
        });
        if LOW_HALVES.contains(&r_type) {
            sign = value >> 32;
        }
    }
    Ok(format!("{} {goals:?}", hex::encode(bytes)))
}

/// What the loader puts at `site`.
fn loaded_at(file: &File, site: u64) -> Result<String> {
    let Some((_, relocation)) =
        file.dynamic_relocations().into_iter().flatten().find(|it| it.0 == site)
    else {
        return Ok("nothing".into());
    };
    let goal = match relocation.target() {
        RelocationTarget::Symbol(index) => {
            let symbol =
                file.dynamic_symbols().find(|it| it.index() == index).context("no symbol")?;
            format!("{}+{}", symbol.name()?, relocation.addend())
        }
        _ => place(file, relocation.addend() as u64)?,
    };
    Ok(format!("{:?} {goal}", relocation.flags()))
}

/// By its symbol, or else by what is there.
fn place(file: &File, address: u64) -> Result<String> {
    let holds = |start: u64, size: u64| start != 0 && (start..start + size).contains(&address);
    if let Some(symbol) = file.symbols().find(|it| holds(it.address(), it.size())) {
        return Ok(format!("{}+{}", symbol.name()?, address - symbol.address()));
    }
    let section = file
        .sections()
        .find(|it| holds(it.address(), it.size()))
        .context("an address leads nowhere")?;
    let rest = section.data()?.get((address - section.address()) as usize..).unwrap_or_default();
    let text = rest.split(|&byte| byte == 0).next().unwrap_or_default().escape_ascii();
    Ok(format!("{} \"{text}\" {}", section.name()?, loaded_at(file, address)?))
}
