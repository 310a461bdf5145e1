//! The registers of an instruction: those that each of its operations names, and those that it implies.

use gpuisa_tables::amd::{Behaviour, Classes, Effects, Isa, Shape, Space, Width};

use super::modifier::{
    D16, DPP_CTRL, DPP8, DST_SEL, DST_UNUSED, GDS, GLC, LWE, ROW_EN, SC0, TFE, TH,
};
use super::modifiers::{self, DWORD, Values};
use super::width::{self, REGISTER_BITS};
use super::{EXEC, M0, SCC, VCC, form, s};
use crate::types::inspect::Access;
use crate::types::operand::tag;
use crate::{Instruction, Modifier, Operand, Register, RegisterFile, Target};

/// Forks and joins keep a stack of eight entries of four SGPRs, from `s0` on.
pub(super) const BRANCH_STACK: Register = s(0).span(32);

const FLAT_SCRATCH: Register = Register::new(RegisterFile::FLAT_SCRATCH, 0, 2);

/// The sources that stand for something about other registers, and what reading each also does.
pub(crate) const DERIVED: [(RegisterFile, Effects); 3] = [
    (RegisterFile::SRC_VCCZ, Effects::READS_VCC),
    (RegisterFile::SRC_EXECZ, Effects::READS_EXEC),
    (RegisterFile::SRC_LDS_DIRECT, Effects::READS_M0),
];

/// The kinds of some operands: a bit for each tag.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tags(u64);

impl Tags {
    pub fn of(instruction: &Instruction) -> Self {
        Self(instruction.operands().iter().fold(0, |all, it| all | 1 << (it.tag() % 64)))
    }

    #[inline]
    pub fn has(self, file: RegisterFile) -> bool {
        self.0 >> (tag::register(file.0) % 64) & 1 != 0
    }

    /// Whether any is a source that stands for something about other registers.
    #[inline]
    pub fn has_derived(self) -> bool {
        self.0 & DERIVED.iter().fold(0, |all, (file, _)| all | 1 << tag::register(file.0)) != 0
    }
}

/// The modifiers that may add effects.
const ADDING: u64 = Values::mask(&[GDS, ROW_EN, TFE, LWE, D16]);

/// Whether modifiers with these `values` may add to the effects of a form with no extension.
#[inline(always)]
pub(super) fn may_add(behaviour: &Behaviour, values: Values) -> bool {
    values.0 & ADDING != 0 || may_return_in_place(behaviour)
}

/// A buffer or image atomic that returns a value puts it where its data was.
#[inline(always)]
fn may_return_in_place(behaviour: &Behaviour) -> bool {
    behaviour.effects.contains(Effects::ATOMIC)
        && matches!(behaviour.space, Space::Buffer | Space::Image | Space::Constant)
        && behaviour.results == 0
}

/// An instruction, or one half of VOPD. An index counts among its own operands.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a> {
    isa: &'a Isa,
    pub instruction: &'a Instruction,
    pub shape: Shape,
    /// Where its operands start among the instruction's.
    pub first_operand: usize,
}

impl<'a> Operation<'a> {
    #[inline]
    pub fn first(isa: &'a Isa, instruction: &'a Instruction) -> Self {
        Self { isa, instruction, shape: form::shape(isa, instruction.form.id), first_operand: 0 }
    }

    /// The one that is paired with the first.
    #[inline]
    pub fn second(&self) -> Option<Self> {
        let shape = form::shape(self.isa, self.instruction.paired_id()?);
        Some(Self { shape, first_operand: self.shape.operand_count(), ..*self })
    }

    /// The first, and then that.
    pub fn and_second(self) -> impl Iterator<Item = Self> {
        core::iter::once(self).chain(self.second())
    }

    #[inline]
    pub fn operands(&self) -> &'a [Operand] {
        let all = self.instruction.operands.get(self.first_operand..).unwrap_or_default();
        all.get(..self.shape.operand_count()).unwrap_or_default()
    }

    /// `None` if the instruction's form does not have it.
    pub fn modifier(&self, name: Modifier) -> Option<i32> {
        form::modifier_value(self.isa, self.instruction, name)
    }

    /// Those of its shape, and those that its modifiers add.
    #[inline(always)]
    pub fn effects(&self) -> Effects {
        let effects = self.shape.effects();
        let may_add = self.shape.kind().is_extended
            || may_add(self.shape.behaviour(), Values::of(self.instruction));
        if may_add { effects | self.added_effects() } else { effects }
    }

    #[inline(never)]
    fn added_effects(&self) -> Effects {
        let (values, effects) = (Values::of(self.instruction), self.shape.effects());
        let is_set = |name| values.is_set(name) && modifiers::find(self.shape, name).is_some();
        let mut added = Effects::empty();
        if effects.contains(Effects::VALU) {
            added.set(Effects::READS_RESULT, self.extension_keeps_result());
        } else {
            // It bounds GDS, and holds an export's row.
            added.set(Effects::READS_M0, is_set(GDS) || is_set(ROW_EN));
            added.set(Effects::READS_RESULT, is_set(TFE) || is_set(LWE) || is_set(D16));
            let is_odd = |name| self.modifier(name).is_some_and(|it| it & 1 == 1);
            let returns = may_return_in_place(self.shape.behaviour())
                && [GLC, SC0, TH].into_iter().any(is_odd);
            added.set(Effects::WRITES_SOURCE, returns);
        }
        added
    }

    fn extension_keeps_result(&self) -> bool {
        const PRESERVE: i32 = 2;
        let values = Values::of(self.instruction);
        self.shape.modifiers().map(modifiers::name).any(|name| match name {
            // DPP leaves the lanes that it does not write as they are.
            DPP_CTRL | DPP8 => {
                self.shape.operand(0).is_some_and(|it| it.accepts.contains(Classes::VGPR))
            }
            DST_UNUSED => values.get(DST_UNUSED) == PRESERVE && values.get(DST_SEL) != DWORD,
            _ => false,
        })
    }

    /// Whether it has the first of these effects and `index` is its first result, or the second and its first source.
    #[inline]
    fn affects(&self, [result, source]: [Effects; 2], index: usize) -> bool {
        match index.checked_sub(self.shape.result_count()) {
            None => index == 0 && self.effects().contains(result),
            Some(source_index) => source_index == 0 && self.effects().contains(source),
        }
    }

    pub fn access(&self, index: usize) -> Access {
        match index < self.shape.result_count() {
            _ if self.affects([Effects::READS_RESULT, Effects::WRITES_SOURCE], index) => {
                Access::ReadWrite
            }
            true => Access::Write,
            false => Access::Read,
        }
    }

    /// Whether `m0` is added to the operand's number.
    pub fn is_relative(&self, index: usize) -> bool {
        self.affects([Effects::RELATIVE_RESULT, Effects::RELATIVE_SOURCE], index)
    }

    /// The most registers that an operand can have, if the bytes do not tell how many it has.
    pub fn upper_bound(&self, index: usize) -> Option<u16> {
        let slot = self.shape.operand(index).filter(|it| it.width == Width::Unstated)?;
        Some(width::bits(self.instruction, self.shape, slot) / REGISTER_BITS)
    }

    /// The registers of its operands in order, each with its index.
    pub fn each_register(&self, mut visit: impl FnMut(usize, Register)) {
        for (index, operand) in self.operands().iter().enumerate() {
            match (operand.register(), self.upper_bound(index)) {
                (Some(register), _) if register.file == RegisterFile::NULL => {}
                (Some(register), Some(most)) => {
                    let room = 256u16.saturating_sub(register.first);
                    visit(index, register.span(most.min(room) as u8));
                }
                (Some(register), None) => visit(index, register),
                (None, _) if operand.tag() == tag::ADDRESSES => {
                    let list = self.instruction.addresses().unwrap_or_default();
                    list.registers().for_each(|entry| visit(index, entry));
                }
                (None, _) => {}
            }
        }
    }
}

/// The registers that no operand names, for an instruction with such operands and the `effects` of all its operations.
#[inline(always)]
pub(crate) fn each_implied(
    target: Target,
    tags: Tags,
    mut effects: Effects,
    mut visit: impl FnMut(Register, Access),
) {
    if tags.has_derived() {
        core::hint::cold_path();
        effects.extend(DERIVED.iter().filter(|(file, _)| tags.has(*file)).map(|it| it.1));
    }
    let lane_mask = width::lane_mask(target.conditions());
    let (none, stack) = (Effects::empty(), Effects::USES_BRANCH_STACK);
    let visit = &mut visit;
    imply(EXEC.span(lane_mask), [Effects::READS_EXEC, Effects::WRITES_EXEC], effects, visit);
    imply(VCC.span(lane_mask), [Effects::READS_VCC, none], effects, visit);
    imply(SCC, [Effects::READS_SCC, Effects::WRITES_SCC], effects, visit);
    imply(M0, [Effects::READS_M0, Effects::WRITES_M0], effects, visit);
    imply(FLAT_SCRATCH, [Effects::READS_FLAT_SCRATCH, none], effects, visit);
    imply(BRANCH_STACK, [stack, stack], effects, visit);
}

/// Visits `register` if `effects` has the one that reads it, or the one that writes it.
#[cfg_attr(feature = "fast", inline(always))]
fn imply(
    register: Register,
    [reads, writes]: [Effects; 2],
    effects: Effects,
    visit: &mut impl FnMut(Register, Access),
) {
    if effects.intersects(reads | writes) {
        let writing = if effects.intersects(reads) { Access::ReadWrite } else { Access::Write };
        visit(register, if effects.intersects(writes) { writing } else { Access::Read });
    }
}
