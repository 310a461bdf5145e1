//! Putting other code in an instruction's place: right there, or in a trampoline.

use super::patcher::{Patcher, decode_at, length_at};
use crate::types::change::{Change, Detour, refuse_erratum};
use crate::types::error::Detail;
use crate::types::target::Isa;
use crate::verbs::dispatch;
use crate::verbs::output::Output;
use crate::{Error, ErrorKind, Instruction, amd, sass};

/// The caller's space for trampolines, which [`Patcher::divert`] fills from its start.
#[derive(Debug)]
pub struct Trampolines<'a> {
    space: &'a mut [u8],
    address: u64,
    length: usize,
}

impl<'a> Trampolines<'a> {
    /// `space` will run at `address`.
    pub const fn new(space: &'a mut [u8], address: u64) -> Self {
        Self { space, address, length: 0 }
    }

    /// The trampolines so far.
    pub fn code(&self) -> &[u8] {
        self.space.get(..self.length).unwrap_or_default()
    }
}

impl Patcher<'_> {
    /// Puts `code` in the place of the instruction at `offset`, and pads it with no-ops. It is whole,
    /// legal instructions, or none, and a branch in it keeps its distance.
    ///
    /// Like [`divert`](Self::divert), it reads the code around the site. It refuses an offset inside
    /// an instruction, an `s_clause` or an `s_getpc_b64` address sequence. It mends each
    /// `s_delay_alu` that counts across the site, and drops a dependency that no longer fits one. In
    /// SASS, what takes the place also waits for the barriers that the old instruction waited for, and
    /// the next instruction waits for those that the default control bits set.
    pub fn replace(&mut self, offset: usize, code: &[u8]) -> Result<(), Error> {
        let mut change = Change::new(offset, Detour::instead(code), true);
        self.check(&mut change)?;
        let Some(gap) = change.length.checked_sub(code.len()) else {
            let error = Error::new(ErrorKind::DoesNotFit, "{} bytes do not fit in the place of {}");
            return Err(error.with(Detail::Size(code.len() as u64)).with(change.length as u32));
        };
        self.site(offset, false).pad(gap)?;
        self.mend_hints(&change);
        let mut site = self.site(offset, true);
        site.bytes(code)?;
        site.pad(gap).map(|()| self.keep_waits(&change))
    }

    /// Puts a branch in the place of the instruction at `offset`, to a new trampoline that runs
    /// `detour` and branches back. Returns the trampoline's address.
    ///
    /// A branch that moves keeps its target, and an `s_delay_alu` dependency moves with its
    /// instruction. Beside what [`replace`](Self::replace) refuses, it does not move an instruction
    /// whose meaning depends on its place. In SASS, the branch waits for the barriers that the
    /// instruction did. Wait states, wait counts, stalls and free registers are the caller's to look
    /// after.
    pub fn divert(
        &mut self,
        offset: usize,
        detour: Detour,
        trampolines: &mut Trampolines,
    ) -> Result<u64, Error> {
        let mut change = Change::new(offset, detour, false);
        self.check(&mut change)?;
        let Trampolines { address, length, .. } = *trampolines;
        let mut output = Output { target: self.target, code: None, length, address };
        let start = output.next_address();
        self.check_place(start, 0)?;
        self.write_trampoline(&change, &mut output)?;
        self.write_entry(&change, start, false)?;
        let size = output.length - length;
        self.check_place(start, size)?;
        output = Output { code: Some(trampolines.space), length, ..output };
        output.end_after(size)?;

        self.write_trampoline(&change, &mut output)?;
        trampolines.length = output.length;
        self.mend_hints(&change);
        self.write_entry(&change, start, true)?;
        self.keep_waits(&change);
        if let Some(Isa::Sass(isa)) = self.target.isa() {
            let trampoline = trampolines.space.get_mut(length..trampolines.length);
            sass::patch::await_detour(isa, trampoline.unwrap_or_default(), &change);
        }
        Ok(start)
    }

    /// A SASS instruction holds its own control bits, so no other needs mending.
    fn mend_hints(&mut self, change: &Change) {
        if let Some(Isa::Amd(isa)) = self.target.isa() {
            amd::patch::mend_hints(isa, self.target, self.code, change);
        }
    }

    fn keep_waits(&mut self, change: &Change) {
        if let (Some(Isa::Sass(isa)), Some(old)) = (self.target.isa(), change.control) {
            sass::patch::keep_waits(isa, self.code, change, old);
        }
    }

    /// Checks where a trampoline of at least `size` bytes would be.
    #[inline(never)]
    fn check_place(&self, start: u64, size: usize) -> Result<(), Error> {
        let distance = start.wrapping_sub(self.address);
        let message = if distance < self.code.len() as u64 || distance.wrapping_neg() < size as u64
        {
            "a trampoline at {} would overlap the code"
        } else if !(distance as usize).is_multiple_of(self.target.instruction_alignment()) {
            "a trampoline at {} would not be aligned as the code is"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::BadSite, message).with(Detail::Hex(start)))
    }

    /// Checks the site and the new code, and fills in what is there.
    #[inline(never)]
    fn check(&self, change: &mut Change) -> Result<(), Error> {
        self.check_code(change.detour.before, change.is_in_place)?;
        self.check_code(change.detour.after, change.is_in_place)?;
        change.length = length_at(self.target, self.code, change.offset)?;
        dispatch!(self.target.require_isa()?, patch::check_site(self.target, self.code, change))?;
        change.control = self.control(change.offset).ok();
        Ok(())
    }

    #[inline(never)]
    fn check_code(&self, code: &[u8], may_leave: bool) -> Result<(), Error> {
        let (mut offset, instruction) = (0, &mut Instruction::unread(self.target));
        while offset < code.len() {
            decode_at(code, offset, instruction)?;
            instruction.validate()?;
            refuse_erratum(instruction)?;
            let target = instruction.branch_target(offset as u64);
            if !may_leave && target.is_some_and(|target| target > code.len() as u64) {
                let error =
                    Error::new(ErrorKind::OutOfReach, "the branch at {} leaves the detour's code");
                return Err(error.with(Detail::Hex(offset as u64)));
            }
            offset += instruction.length();
        }
        Ok(())
    }

    fn write_trampoline(&self, change: &Change, output: &mut Output) -> Result<(), Error> {
        output.bytes(change.detour.before)?;
        self.write_hint(change, output)?;
        if change.detour.keeps_original {
            self.write_original(change.offset, output)?;
        }
        output.bytes(change.detour.after)?;
        output.jump(self.address_of(change.offset + change.length))
    }

    #[inline(never)]
    fn write_hint(&self, change: &Change, output: &mut Output) -> Result<(), Error> {
        let Some(Isa::Amd(isa)) = self.target.isa() else { return Ok(()) };
        match &amd::patch::carried_hint(isa, self.target, self.code, change) {
            Some(hint) => output.instruction(hint.as_ref().map_err(|error| *error)?),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn write_original(&self, offset: usize, output: &mut Output) -> Result<(), Error> {
        let original = &mut Instruction::unread(self.target);
        decode_at(self.code, offset, original)?;
        match original.branch_target(self.address_of(offset)) {
            Some(target) => output.branch(original, target).and_then(|()| refuse_erratum(original)),
            None => output.instruction(original),
        }
    }

    /// No instruction is shorter than a branch.
    fn write_entry(&mut self, change: &Change, trampoline: u64, writes: bool) -> Result<(), Error> {
        let mut site = self.site(change.offset, writes);
        site.jump(trampoline)?;
        site.pad((change.offset + change.length).saturating_sub(site.length))
    }

    fn site(&mut self, offset: usize, writes: bool) -> Output<'_> {
        let code = Some(&mut *self.code).filter(|_| writes);
        Output { target: self.target, code, length: offset, address: self.address }
    }
}
