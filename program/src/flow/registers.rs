//! Sets of registers.

use std::ops::Range;

use gpuisa::amd::kernel::{self, Descriptor};
use gpuisa::{Register, RegisterFile, Target, Vendor, amd, build, sass};

/// The files that hold a value, and how many registers each can have.
const FILES: [(RegisterFile, u16); 14] = {
    use RegisterFile as File;
    [
        (File::V, 1024),
        (File::A, 256),
        (File::S, 128),
        (File::TTMP, 16),
        (File::VCC, 2),
        (File::EXEC, 2),
        (File::FLAT_SCRATCH, 2),
        (File::M0, 1),
        (File::SRC_SCC, 1),
        (File::R, 255),
        (File::UR, 255),
        (File::P, 7),
        (File::UP, 7),
        (File::B, 16),
    ]
};
const WORDS: usize = 31;

/// Some registers, of any files.
#[derive(Clone, PartialEq, Eq)]
pub struct Registers([u64; WORDS]);

/// The bits of a whole file in a set.
pub(super) fn file_bits(file: RegisterFile) -> Range<u16> {
    let mut start = 0;
    for (known, count) in FILES {
        if known == file {
            return start..start + count;
        }
        start += count;
    }
    0..0
}

/// The same for some of its registers.
pub(super) fn bits(register: Register) -> Range<u16> {
    let file = file_bits(register.file());
    let start = file.start.saturating_add(register.first()).min(file.end);
    start..(start + u16::from(register.count())).min(file.end)
}

/// Each register that a set can have of `file`.
fn each(file: RegisterFile) -> impl Iterator<Item = Register> {
    (0..file_bits(file).len() as u16).map(move |number| Register::new(file, number, 1))
}

/// Those of them that the chip has, which come first.
pub(super) fn existing(target: Target, file: RegisterFile) -> impl Iterator<Item = Register> {
    each(file).take(Vec::from_iter(each(file)).partition_point(|&it| exists(target, it)))
}

/// Whether a kernel can be granted it, or an instruction can write it.
fn exists(target: Target, register: Register) -> bool {
    use RegisterFile as File;
    let mut used = kernel::Registers::default();
    match register.file() {
        File::V => used.vgprs = register.first() + 1,
        File::A => used.agprs = register.first() + 1,
        File::SRC_SCC => return target.vendor() == Vendor::Amd,
        File::R | File::P | File::UP | File::B => return target.vendor() == Vendor::Nvidia,
        File::UR => return build(target, sass::op::UMOV, (register, 0)).is_ok(),
        _ => return build(target, amd::op::S_MOV_B32, (register, 0)).is_ok(),
    }
    Descriptor::new(target).and_then(|mut it| it.grant(used)).is_ok()
}

/// Each word that has any of `bits`, with those.
fn masks(bits: Range<u16>) -> impl Iterator<Item = (usize, u64)> {
    let below = |end: u16, word: u16| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word).into());
    (bits.start / 64..bits.end.div_ceil(64))
        .map(move |word| (word.into(), below(bits.end, word) & !below(bits.start, word)))
}

impl Registers {
    pub(super) const NONE: Self = Self([0; WORDS]);
    pub(super) const ALL: Self = Self([u64::MAX; WORDS]);

    /// Whether it has any of `register`. A lane mask counts as two.
    pub fn overlaps(&self, register: Register) -> bool {
        self.has_any(bits(register.widest()))
    }

    /// How many it has of `file`.
    pub fn count(&self, file: RegisterFile) -> usize {
        masks(file_bits(file)).map(|(word, mask)| (self.0[word] & mask).count_ones() as usize).sum()
    }

    /// Those that it has of `file`, one by one.
    pub fn of(&self, file: RegisterFile) -> impl Iterator<Item = Register> {
        each(file).filter(|&register| self.overlaps(register))
    }

    /// Those that `other` has too.
    pub fn and(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own &= other);
        self
    }

    /// Tells whether any was new.
    pub(super) fn add_all(&mut self, other: &Self) -> bool {
        let add = |(own, other): (&mut u64, u64)| std::mem::replace(own, *own | other) != *own;
        self.0.iter_mut().zip(other.0).map(add).fold(false, |any, is_new| any | is_new)
    }

    pub(super) fn has_any(&self, bits: Range<u16>) -> bool {
        masks(bits).any(|(word, mask)| self.0[word] & mask != 0)
    }

    pub(super) fn add(&mut self, bits: Range<u16>) {
        masks(bits).for_each(|(word, mask)| self.0[word] |= mask);
    }

    pub(super) fn remove(&mut self, bits: Range<u16>) {
        masks(bits).for_each(|(word, mask)| self.0[word] &= !mask);
    }
}

impl std::fmt::Debug for Registers {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let all = FILES.iter().flat_map(|&(file, _)| self.of(file));
        f.debug_set().entries(all.map(|it| it.to_string())).finish()
    }
}
