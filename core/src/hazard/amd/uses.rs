//! An instruction's registers, on the line that the rules speak of.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::amd::hazard::{Effects, FILES, Parts, Side, Span, region, registers};

use super::setting::Setting;
use crate::amd::inspect::{Named, each_register};
use crate::inspect::Access;
use crate::{Instruction, Register, RegisterFile};

/// Each value of an operand's high bits is a bank of so many VGPRs.
const BANK: u16 = 256;

/// Some registers of an instruction, and what they are to it.
#[derive(Clone, Copy)]
pub struct Use {
    pub parts: Parts,
    pub span: Span,
}

#[derive(Default)]
pub struct Uses {
    pub list: heapless::Vec<Use, 24>,
    /// For each region, it takes in the sketch of each span.
    sketches: [u64; 4],
    /// It takes in each one's [`Parts::marks`].
    marks: u64,
    /// A bit for each register file.
    files: u64,
}

impl Uses {
    /// Adds those of `instruction`, whose opcode has these `effects`.
    #[inline]
    pub fn find(
        &mut self,
        isa: &Isa,
        instruction: &Instruction,
        effects: Effects,
        setting: &Setting,
    ) {
        let is_direct = !setting.is_indexing && setting.banks == 0;
        each_register(
            isa,
            instruction,
            #[cfg_attr(feature = "fast", inline(always))]
            |register, access, named| {
                self.files |= 1u64.wrapping_shl(register.file.0.into());
                let span = match named {
                    Some(named) if !is_direct || named.is_relative || named.is_upper_bound => {
                        meant(instruction, register, named, effects, setting)
                    }
                    _ => span(register),
                };
                self.add(parts(effects, access, named), span);
            },
        );
    }

    #[inline]
    pub fn add(&mut self, parts: Parts, span: Span) {
        self.sketches.get_mut(region(span.start)).into_iter().for_each(|all| *all |= span.sketch());
        self.marks |= parts.marks(span.start);
        self.list.push(Use { parts, span }).ok();
    }

    /// If not, none of them overlaps `span`.
    #[inline]
    pub fn may_overlap(&self, span: Span) -> bool {
        let own = region(span.start);
        (own != region(span.end.wrapping_sub(1)))
            | (self.sketches.get(own).copied().unwrap_or(0) & span.sketch() != 0)
    }

    #[inline]
    pub fn has_file(&self, file: RegisterFile) -> bool {
        self.files.wrapping_shr(file.0.into()) & 1 != 0
    }

    /// Those on one side of a rule.
    #[inline]
    pub fn on(&self, side: Side) -> impl Iterator<Item = Span> {
        let all = if self.marks & side.marks == 0 { &[] } else { self.list.as_slice() };
        let uses = all.iter().filter(move |it| it.parts.intersects(side.parts));
        uses.map(move |it| it.span.and(side.within)).filter(|span| !span.is_empty())
    }
}

#[inline]
fn span(register: Register) -> Span {
    let file = FILES.get(usize::from(register.file.0)).copied().unwrap_or_default();
    let start = file.start.saturating_add(register.first);
    Span { start, end: start.saturating_add(register.count.into()).min(file.end) }
}

/// The registers that `span` starts with.
pub fn register(span: Span) -> Option<Register> {
    let mut files = FILES.iter().zip(0..u8::MAX);
    let (file, number) = files.find(|(file, _)| (file.start..file.end).contains(&span.start))?;
    let count = span.and(*file).end.saturating_sub(span.start).try_into().ok()?;
    Some(Register::new(RegisterFile(number), span.start - file.start, count))
}

#[inline]
fn parts(effects: Effects, access: Access, named: Option<Named>) -> Parts {
    let when = |holds: bool, parts: Parts| if holds { parts } else { Parts::empty() };
    let Some(Named { index, source, .. }) = named else {
        return when(access.reads(), Parts::IMPLIED) | when(access.writes(), Parts::IMPLIED_RESULT);
    };
    let (sums_in_place, is_data_first) =
        (effects.contains(Effects::SUMS_IN_PLACE), effects.contains(Effects::DATA_FIRST));
    let Some(source) = source else {
        let is_kept = access.reads() && !effects.contains(Effects::REACHES_MEMORY);
        return Parts::RESULT | when(is_kept, Parts::KEPT) | when(sums_in_place, Parts::ADDEND);
    };
    Parts::SOURCE
        | when(source < 3, Parts::from_bits_retain(1u16.wrapping_shl(source.into())))
        | when(access.writes(), Parts::RESULT)
        | when(if is_data_first { index == 0 } else { source == 1 }, Parts::DATA)
        | if source == 2 && !sums_in_place { Parts::ADDEND } else { Parts::FACTOR }
}

/// The registers that an operand stands for. The mender takes all that it could, and every bank for the first.
#[cold]
fn meant(
    instruction: &Instruction,
    named_as: Register,
    named: Named,
    effects: Effects,
    setting: &Setting,
) -> Span {
    // The checker counts only the words that an image's address surely has.
    let stated =
        instruction.operand(named.index).filter(|_| named.is_upper_bound && !setting.is_mending);
    let span = span(stated.and_then(|it| it.register()).unwrap_or(named_as));
    let is_vgpr = registers::V.covers(span);
    if setting.is_mending {
        let is_indexed =
            is_vgpr && setting.is_indexing && !effects.contains(Effects::REACHES_MEMORY);
        let end = if is_vgpr { registers::V.start + BANK } else { registers::SGPR.end };
        return if named.is_relative || is_indexed {
            Span { end: end.max(span.end), ..span }
        } else {
            span
        };
    }
    let field = match named.source {
        _ if !is_vgpr || setting.banks == 0 => return span,
        Some(_) if effects.contains(Effects::DATA_FIRST) => 3 * u8::from(named.index == 0),
        Some(source @ 0..3) => source,
        Some(_) => return span,
        None => 3,
    };
    let distance = BANK * u16::from(setting.banks >> (2 * field) & 3);
    Span { start: span.start + distance, end: span.end.saturating_add(distance) }.and(registers::V)
}
