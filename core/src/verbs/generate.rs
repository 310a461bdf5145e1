//! Valid typed instructions for fuzzers, made without the decoder.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::dispatch;
use crate::{Form, Instruction, Target, WaveSize};

/// Any built-in chip, in any wave size that it has.
impl Arbitrary<'_> for Target {
    fn arbitrary(entropy: &mut Unstructured) -> Result<Self> {
        let index = entropy.choose_index(Self::all().count())?;
        let target = Self::all().nth(index).ok_or(arbitrary::Error::EmptyChoose)?;
        let size = *entropy.choose(&[WaveSize::Wave32, WaveSize::Wave64])?;
        Ok(target.with_wave_size(size).unwrap_or(target))
    }
}

/// Any form of any target. See [`Form::arbitrary_instruction`].
impl Arbitrary<'_> for Instruction {
    fn arbitrary(entropy: &mut Unstructured) -> Result<Self> {
        Target::arbitrary(entropy)?.arbitrary_instruction(entropy)
    }
}

impl Target {
    /// An instruction of any of this target's forms. See [`Form::arbitrary_instruction`].
    pub fn arbitrary_instruction(self, entropy: &mut Unstructured) -> Result<Instruction> {
        // Not every index has a form. A prime stride passes the gaps without favouring the next.
        const STRIDE: usize = 7919;
        let isa = self.isa().ok_or(arbitrary::Error::EmptyChoose)?;
        let count = dispatch!(isa, form::count());
        let start = entropy.choose_index(count)?;
        let mut indices = (0..count).filter_map(|step| (start + step * STRIDE).checked_rem(count));
        let form = indices.find_map(|index| dispatch!(isa, form::nth(self, index)));
        form.ok_or(arbitrary::Error::EmptyChoose)?.arbitrary_instruction(entropy)
    }
}

impl Form {
    /// An instruction of this form that [`encode`](Instruction::encode) and
    /// [`validate`](Instruction::validate) accept, with any operands, modifiers and ignored bits.
    pub fn arbitrary_instruction(self, entropy: &mut Unstructured) -> Result<Instruction> {
        let isa = self.target.isa().ok_or(arbitrary::Error::EmptyChoose)?;
        dispatch!(isa, generate::instruction(self, entropy))
    }
}
