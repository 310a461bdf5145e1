//! The descriptors, the metadata and the padding of declared kernels, worked out from their code.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use gpuisa::amd::kernel::{self, Descriptor, field};
use gpuisa::amd::op::{S_CODE_END, S_NOP};
use gpuisa::{Axis, Target};
use object::elf;
use rmpv::Value;

use super::cuts::Kernel;
use super::reach::{self, Bound};
use crate::error::{ensure, error};
use crate::model::unit::{Declared, Home, Relocation, Section, Symbol, System};
use crate::model::{Declaration, Part, Unit};
use crate::object::amd::RelocationKind;
use crate::object::amd::descriptors::ENTRY_OFFSET;
use crate::object::amd::directives::packed_note;
use crate::object::amd::kernels::first_agpr;
use crate::object::amd::metadata::unpack;
use crate::object::amd::needs::Needs;
use crate::object::amd::notes::{self, METADATA, Note, notes_in};
use crate::object::amd::occupancy::most_vgprs;
use crate::{Error, Result};

pub const ENTRY_ALIGNMENT: usize = 256;
/// Scalar loads read whole words of the arguments.
const ARGUMENT_WORD: u64 = 4;
/// The 16 named barriers, in fours.
const ALL_BARRIER_BLOCKS: u32 = 4;
const KERNELS: &str = "amdhsa.kernels";

/// The unit with all that its declared kernels come to.
pub fn completed(unit: &Unit) -> Result<Cow<'_, Unit>> {
    if unit.declared.is_empty() {
        return Ok(Cow::Borrowed(unit));
    }
    let System::Hsa(version) = unit.system else {
        return Err(error!(Refused, "only a code object for amdhsa can have a declared kernel"));
    };
    let kernels: Vec<_> =
        unit.declared.iter().map(|it| code_of(unit, it)).collect::<Result<_>>()?;
    let names = HashSet::<&str>::from_iter(unit.symbols.iter().map(|it| &*it.name));
    // A copy is made, and its code grows.
    let size: usize = unit.sections.iter().map(|it| it.bytes.len()).sum();
    ensure!(
        Vec::<u8>::new().try_reserve_exact(2 * size).is_ok(),
        TooLarge,
        "there is no memory for the file"
    );
    let (mut whole, mut records) = (unit.clone(), Vec::new());
    let rodata = section_named(&mut whole, ".rodata", elf::SHT_PROGBITS, Descriptor::LENGTH);
    let needs = reach::needs(unit, &kernels, Bound::Most)?;
    for ((declared, kernel), needs) in unit.declared.iter().zip(&kernels).zip(needs) {
        check_end(&unit.sections[kernel.section], kernel).map_err(|why| within(why, declared))?;
        let name = format!("{}.kd", declared.declaration.name);
        ensure!(!names.contains(&*name), Refused, "`{}` is defined twice", name.escape_debug());
        let (descriptor, record) =
            describe(declared, needs, &name).map_err(|why| within(why, declared))?;
        add_descriptor(&mut whole, rodata, declared.symbol, name, &descriptor);
        records.push(record);
    }
    for index in BTreeSet::from_iter(kernels.iter().map(|it| it.section)) {
        pad(unit.target, &mut whole.sections[index])?;
    }
    add_metadata(&mut whole, version, records)?;
    Ok(Cow::Owned(whole))
}

/// With all but the registers that its code needs.
pub fn plain_descriptor(target: Target, kernel: &Declaration) -> Result<Descriptor> {
    let end = kernel.arguments().last().map_or(0, |it| it.end.next_multiple_of(ARGUMENT_WORD));
    let size =
        u32::try_from(end).map_err(|_| error!(TooLarge, "its arguments take {end} bytes"))?;
    let mut descriptor = Descriptor::plain(target, kernel.stack).map_err(refusal)?;
    descriptor.set(field::KERNARG_SIZE, size).map_err(refusal)?;
    descriptor.set(field::GROUP_SEGMENT_FIXED_SIZE, kernel.shared_memory).map_err(refusal)?;
    Ok(descriptor)
}

pub fn metadata_notes(unit: &Unit) -> Result<Vec<Note<'_>>> {
    let of_notes = unit.sections.iter().enumerate().filter(|(_, it)| it.kind == elf::SHT_NOTE);
    notes_in(of_notes.map(|(index, it)| (index, &*it.bytes)), METADATA)
}

fn refusal(why: gpuisa::Error) -> Error {
    error!(Refused, "{why}")
}

fn within(why: Error, kernel: &Declared) -> Error {
    why.within(format_args!("kernel `{}`", kernel.declaration.name.escape_debug()))
}

fn code_of(unit: &Unit, kernel: &Declared) -> Result<Kernel> {
    let (symbol, target) = (&unit.symbols[kernel.symbol], kernel.target);
    let code = symbol.value as usize..symbol.value.saturating_add(symbol.size) as usize;
    match symbol.home {
        Home::Section(section) if !code.is_empty() => Ok(Kernel { target, section, code }),
        _ => Err(within(error!(Refused, "it has no code"), kernel)),
    }
}

/// Its last instruction must not go on, and no branch may leave the section. Words of data may be code.
fn check_end(section: &Section, kernel: &Kernel) -> Result<()> {
    let (end, mut goes_on) = (kernel.code.end.min(section.bytes.len()), true);
    let code = section.bytes.get(kernel.code.start..end).unwrap_or_default();
    for step in Part::new(kernel.target, kernel.code.start as u64, code).steps() {
        let (at, Some(scan)) = (step.address as usize, step.scan) else { continue };
        let is_data = section
            .data
            .get(section.data.partition_point(|it| it.end <= at))
            .is_some_and(|it| it.contains(&at));
        let leaves =
            step.branch_target(kernel.target).is_some_and(|to| to >= section.bytes.len() as u64);
        ensure!(
            is_data || !leaves,
            Refused,
            "the branch at +{:#x} aims outside the code",
            at - kernel.code.start
        );
        let is_last = scan.flow.may_be_last();
        goes_on = !is_last && (goes_on || !is_data && ![S_NOP, S_CODE_END].contains(&scan.opcode));
    }
    ensure!(!goes_on, Refused, "its code runs on past its end: end it with s_endpgm");
    Ok(())
}

/// Its descriptor, whose symbol is `symbol`, and its part of the metadata.
fn describe(declared: &Declared, needs: Needs, symbol: &str) -> Result<(Descriptor, Value)> {
    let (kernel, mut used) = (&declared.declaration, needs.registers);
    ensure!(
        kernel.stack != 0 || !needs.scratch,
        Refused,
        "it uses scratch memory, and states no stack"
    );
    let mut descriptor = plain_descriptor(declared.target, kernel)?;
    ensure!(
        !needs.scratch || descriptor.get(field::USER_SGPR_FLAT_SCRATCH_INIT) != Some(0),
        Refused,
        "on {}, its stack is reached with buffer instructions, .scratch_buffer and .scratch_offset",
        declared.target.name()
    );
    let ids = [descriptor.workitem_id(Axis::Z), descriptor.workgroup_id(Axis::Z)];
    let started = ids.into_iter().flatten().map(|it| it.register);
    for register in started.chain(descriptor.scratch_offset()).chain(descriptor.kernarg_ptr()) {
        let end = register.first() + u16::from(register.count());
        match register.file() {
            gpuisa::RegisterFile::V => used.vgprs = used.vgprs.max(end),
            gpuisa::RegisterFile::S => used.sgprs = used.sgprs.max(end),
            _ => {}
        }
    }
    descriptor.grant(used).map_err(refusal)?;
    // A register may hold a barrier's number.
    if needs.named_barriers && descriptor.get(field::NAMED_BARRIER_COUNT).is_some() {
        descriptor.set(field::NAMED_BARRIER_COUNT, ALL_BARRIER_BLOCKS).map_err(refusal)?;
    }

    let lanes = declared.target.wave_size().lanes();
    let fits =
        |threads: &u32| u64::from(descriptor.vgprs()) <= most_vgprs(&descriptor, (*threads).into());
    let most = (1..=Declaration::MOST_THREADS / lanes)
        .rev()
        .map(|waves| waves * lanes)
        .find(fits)
        .unwrap_or(lanes);
    let threads = kernel.max_threads.unwrap_or(most);
    let count = descriptor.vgprs();
    ensure!(
        threads <= most,
        Refused,
        "with its {count} vector registers, a workgroup can have {most} threads, and not {threads}"
    );

    let (vgprs, agprs) = (u32::from(used.vgprs), u32::from(used.agprs));
    let vectors =
        first_agpr(&descriptor).filter(|_| agprs != 0).map_or(vgprs.max(agprs), |it| it + agprs);
    let alignment =
        kernel.parameters.iter().fold(ARGUMENT_WORD as u32, |most, it| most.max(it.alignment));
    let numbers = [
        (".agpr_count", Some(agprs).filter(|&it| it != 0)),
        (".group_segment_fixed_size", Some(kernel.shared_memory)),
        (".kernarg_segment_align", Some(alignment)),
        (".kernarg_segment_size", descriptor.get(field::KERNARG_SIZE)),
        (".max_flat_workgroup_size", Some(threads)),
        (".private_segment_fixed_size", Some(kernel.stack)),
        (".sgpr_count", Some(u32::from(used.sgprs) + descriptor.hidden_sgprs(used))),
        (".vgpr_count", Some(vectors)),
        (".wavefront_size", Some(lanes)),
        (".workgroup_processor_mode", descriptor.get(field::WORKGROUP_PROCESSOR_MODE)),
    ];
    // The runtime copies such an argument as it is, which serves for a pointer too.
    let arguments = kernel.arguments().map(|it| {
        map([
            (".offset", it.start.into()),
            (".size", (it.end - it.start).into()),
            (".value_kind", "by_value".into()),
        ])
    });
    let others = [
        (".args", arguments.collect()),
        (".name", (*kernel.name).into()),
        (".symbol", symbol.into()),
    ];
    let numbers = numbers.into_iter().filter_map(|(key, value)| Some((key, value?.into())));
    Ok((descriptor, map(numbers.chain(others))))
}

fn map(pairs: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::Map(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// The index of a read-only section, which then ends at a multiple of `alignment`.
fn section_named(unit: &mut Unit, name: &str, kind: u32, alignment: usize) -> usize {
    let flags = elf::SHF_ALLOC.into();
    let is_it =
        |it: &Section| (&*it.name, it.kind, it.flags, it.group) == (name, kind, flags, None);
    let index = unit.sections.iter().position(is_it).unwrap_or_else(|| {
        unit.sections.push(Section { name: name.into(), kind, flags, ..Section::default() });
        unit.sections.len() - 1
    });
    let section = &mut unit.sections[index];
    section.alignment = section.alignment.max(alignment as u64);
    section.bytes.resize(section.bytes.len().next_multiple_of(alignment), 0);
    index
}

fn add_descriptor(
    unit: &mut Unit,
    rodata: usize,
    code: usize,
    name: String,
    descriptor: &Descriptor,
) {
    let section = &mut unit.sections[rodata];
    let (value, kind) =
        (section.bytes.len() as u64, RelocationKind::distance(size_of::<u64>()).number());
    section.bytes.extend(descriptor.to_bytes());
    let (offset, addend) = (value + ENTRY_OFFSET as u64, ENTRY_OFFSET);
    section.relocations.push(Relocation { offset, kind, symbol: code, addend });
    // A linker takes no distance to a symbol that another file may overrule.
    let code = &mut unit.symbols[code];
    if code.visibility == elf::STV_DEFAULT {
        code.visibility = elf::STV_PROTECTED;
    }
    let (home, size, kind) = (Home::Section(rodata), Descriptor::LENGTH as u64, elf::STT_OBJECT);
    let symbol = Symbol { name, home, value, size, kind, ..*code };
    unit.symbols.push(symbol);
}

fn pad(target: Target, section: &mut Section) -> Result<()> {
    let end = section.bytes.len();
    let length = end.next_multiple_of(target.instruction_alignment());
    section.bytes.resize(kernel::padded_length(target, length).map_err(refusal)?, 0);
    kernel::pad(target, &mut section.bytes, length).map_err(refusal)?;
    section.data.push(end..section.bytes.len());
    section.alignment = section.alignment.max(ENTRY_ALIGNMENT as u64);
    Ok(())
}

/// A runtime may read only one note, so the kernels join those that the unit describes itself.
fn add_metadata(unit: &mut Unit, version: u8, records: Vec<Value>) -> Result<()> {
    let stated =
        metadata_notes(unit)?.pop().map(|note| Ok::<_, Error>((note.place(), unpack(&note)?)));
    let ((section, room), mut root) = match stated.transpose()? {
        Some(stated) => stated,
        None => {
            let root = map([
                (KERNELS, Value::Array(Vec::new())),
                ("amdhsa.target", format!("amdgcn-amd-amdhsa--{}", unit.target).into()),
                ("amdhsa.version", [1, if version < 5 { 1 } else { 2 }].into_iter().collect()),
            ]);
            let section = section_named(unit, ".note", elf::SHT_NOTE, notes::ALIGNMENT);
            let end = unit.sections[section].bytes.len();
            ((section, end..end), root)
        }
    };
    let pairs = if let Value::Map(pairs) = &mut root { &mut pairs[..] } else { &mut [] };
    let Some((_, Value::Array(kernels))) =
        pairs.iter_mut().find(|it| it.0.as_str() == Some(KERNELS))
    else {
        return Err(error!(Refused, "the metadata lacks `{KERNELS}`"));
    };
    kernels.extend(records);
    let is_behind = |it: &Symbol| it.home == Home::Section(section) && it.value > room.start as u64;
    let is_free =
        unit.sections[section].relocations.is_empty() && !unit.symbols.iter().any(is_behind);
    ensure!(
        is_free,
        Refused,
        "the metadata cannot grow, since its section has labels or relocations"
    );
    unit.sections[section].bytes.splice(room, packed_note(root));
    Ok(())
}
