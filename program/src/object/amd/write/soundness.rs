//! What must hold of a code object's kernels for the runtime to load and start them.

use std::collections::HashMap;

use gpuisa::amd::kernel::{Descriptor, field};
use object::elf::{STB_LOCAL, STV_DEFAULT, STV_PROTECTED};

use super::cuts::{Kernel, Point};
use super::declared::{ENTRY_ALIGNMENT, metadata_notes};
use super::header::{FIRST_WITH_GENERICS, GENERIC_VERSION};
use super::reach::{self, Bound};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Unit;
use crate::model::unit::{Home, Relocation, Symbol, System};
use crate::object::amd::descriptors::ENTRY_OFFSET;
use crate::object::amd::kernels::first_agpr;
use crate::object::amd::metadata::{Node, unpack};
use crate::object::amd::needs::Needs;

struct Described<'u> {
    symbol: &'u Symbol,
    descriptor: Descriptor,
    section: usize,
    entry: Point,
}

/// Gives the alignment that the kernels need of a section, by its index.
pub fn check(unit: &Unit) -> Result<HashMap<usize, u64>> {
    let System::Hsa(version) = unit.system else {
        return Err(error!(
            Refused,
            "Mesa and PAL take a relocatable object, and no loadable file"
        ));
    };
    let (target, first) = (unit.target, FIRST_WITH_GENERICS);
    let is_known = version >= first || target.elf_flags() & GENERIC_VERSION == 0;
    ensure!(
        is_known,
        Refused,
        "{target} needs a code object of version {first}, and this has {version}"
    );

    let all = described(unit)?;
    check_metadata(unit, &all)?;
    let kernels = all.iter().map(|&Described { descriptor, entry: (section, start), .. }| Kernel {
        target: descriptor.target(),
        section,
        code: start..start,
    });
    let mut alignments = HashMap::new();
    for (kernel, needs) in
        all.iter().zip(reach::needs(unit, &Vec::from_iter(kernels), Bound::Least)?)
    {
        check_grant(kernel.descriptor, needs).map_err(|why| why.within(context(kernel.symbol)))?;
        alignments.entry(kernel.section).or_insert(Descriptor::LENGTH as u64);
        alignments.insert(kernel.entry.0, ENTRY_ALIGNMENT as u64);
    }
    Ok(alignments)
}

fn context(descriptor: &Symbol) -> String {
    format!("kernel `{}`", descriptor.name.trim_end_matches(".kd").escape_debug())
}

fn described(unit: &Unit) -> Result<Vec<Described<'_>>> {
    let sections = unit.sections.iter().enumerate();
    let sites = sections
        .flat_map(|(index, it)| it.relocations.iter().map(move |it| ((index, it.offset), it)));
    let (relocations, mut all) = (HashMap::from_iter(sites), Vec::new());
    for symbol in unit.symbols.iter().filter(|it| it.name.ends_with(".kd")) {
        if let Home::Section(section) = symbol.home {
            let kernel = describe(unit, symbol, section, &relocations);
            all.push(kernel.map_err(|why| why.within(context(symbol)))?);
        }
    }
    Ok(all)
}

fn describe<'u>(
    unit: &Unit,
    symbol: &'u Symbol,
    section: usize,
    relocations: &HashMap<(usize, u64), &Relocation>,
) -> Result<Described<'u>> {
    let bytes = unit.sections[section].bytes.get(symbol.value as usize..).unwrap_or_default();
    let descriptor = Descriptor::from_bytes(unit.target, bytes);
    let descriptor = descriptor.map_err(|_| error!(Refused, "its descriptor is cut short"))?;
    let is_aligned = symbol.value.is_multiple_of(Descriptor::LENGTH as u64);
    ensure!(
        is_aligned,
        Refused,
        "its descriptor is not at a multiple of 64 bytes: put `.p2align 6` before it"
    );

    let (home, start) = match relocations.get(&(section, symbol.value + ENTRY_OFFSET as u64)) {
        Some(relocation) => {
            let code = &unit.symbols[relocation.symbol];
            ensure!(
                code.home != Home::Undefined,
                Refused,
                "`{}` is not defined",
                code.name.escape_debug()
            );
            (
                code.home,
                code.value
                    .wrapping_add_signed(relocation.addend)
                    .wrapping_add_signed(-ENTRY_OFFSET),
            )
        }
        None => (symbol.home, symbol.value.wrapping_add_signed(descriptor.entry_offset())),
    };
    let has_code = |index: usize| {
        unit.sections[index].is_code() && start < unit.sections[index].bytes.len() as u64
    };
    let entry = match home {
        Home::Section(index) if has_code(index) => (index, start as usize),
        _ => return Err(error!(Refused, "it has no code in an executable section")),
    };
    let is_aligned = entry.1.is_multiple_of(ENTRY_ALIGNMENT);
    ensure!(
        is_aligned,
        Refused,
        "its code is not at a multiple of 256 bytes: put `.p2align 8` before it"
    );
    Ok(Described { symbol, descriptor, section, entry })
}

fn check_metadata(unit: &Unit, all: &[Described]) -> Result<()> {
    let by_name = HashMap::<_, _>::from_iter(all.iter().map(|it| (&*it.symbol.name, it)));
    for note in metadata_notes(unit)? {
        let root = Node { value: &unpack(&note)?, path: Vec::new() };
        for record in root.get("amdhsa.kernels").into_iter().flat_map(Node::items) {
            let name = record.text(".symbol").unwrap_or_default();
            let missing = || {
                error!(
                    Refused,
                    "the metadata names `{}`, which is not defined as a descriptor",
                    name.escape_debug()
                )
            };
            let Described { symbol, descriptor, .. } = by_name.get(name).ok_or_else(missing)?;
            let kernel = context(symbol);
            let is_seen = symbol.binding != STB_LOCAL
                && [STV_DEFAULT, STV_PROTECTED].contains(&symbol.visibility);
            ensure!(
                is_seen,
                Refused,
                "{kernel} is local or hidden, so the runtime cannot find it: make it `.globl`"
            );
            let lanes = u64::from(descriptor.target().wave_size().lanes());
            let stated = record.number(".wavefront_size").unwrap_or(lanes);
            ensure!(
                stated == lanes,
                Refused,
                "{kernel}: its descriptor has a wave size of {lanes}, and its metadata a .wavefront_size of {stated}"
            );
        }
    }
    Ok(())
}

fn check_grant(descriptor: Descriptor, needs: Needs) -> Result<()> {
    // The runtime takes a kernel that does not mind this erratum, and llvm-mc writes such ones.
    let (mut padded, count) = (descriptor, descriptor.get(field::USER_SGPR_COUNT).unwrap_or(0));
    let outcome = padded.put(field::USER_SGPR_COUNT, count.max(descriptor.padded_user_sgprs()));
    outcome.and_then(|()| padded.validate()).map_err(|why| error!(Refused, "{why}"))?;

    let (used, both) = (needs.registers, descriptor.vgprs() + shared_vgprs(&descriptor));
    let first = first_agpr(&descriptor);
    let sgprs = u32::from(used.sgprs) + descriptor.hidden_sgprs(used);
    // VGPRs may run on into the AGPRs that share their file, as those of shipped kernels do.
    let counts = [
        ("VGPRs", used.vgprs.into(), both, "next_free_vgpr"),
        ("AGPRs", used.agprs.into(), both - first.unwrap_or(0), "next_free_vgpr"),
        (
            "SGPRs with the hidden ones",
            sgprs,
            descriptor.sgprs().unwrap_or(sgprs),
            "next_free_sgpr",
        ),
    ];
    for (what, used, granted, directive) in counts {
        ensure!(
            used <= granted,
            Refused,
            "its code needs {used} {what}, and its descriptor grants {granted}: raise .amdhsa_{directive}"
        );
    }
    // A launch can add to the size.
    let for_scratch =
        [field::ENABLE_PRIVATE_SEGMENT, field::SYSTEM_SGPR_PRIVATE_SEGMENT_WAVEFRONT_OFFSET];
    let has_scratch = for_scratch.iter().any(|&it| descriptor.get(it).unwrap_or(0) != 0);
    ensure!(
        has_scratch || !needs.scratch,
        Refused,
        "its code uses scratch memory, and its descriptor does not enable the private segment"
    );
    Ok(())
}

/// Those that the halves of a wave of 64 lanes share. They follow its own.
fn shared_vgprs(descriptor: &Descriptor) -> u32 {
    const BLOCK: u32 = 8;
    descriptor.get(field::SHARED_VGPR_COUNT).unwrap_or(0) * BLOCK
}
