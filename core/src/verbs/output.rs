//! Machine code on its way into the caller's buffer, for the assembler and for patches.

use super::dispatch;
use crate::types::change::refuse_erratum;
use crate::types::error::Detail;
use crate::types::operand::tag;
use crate::types::target::Isa;
use crate::{Error, ErrorKind, Instruction, Operand, Target, Value, sass};

/// Appends to a buffer, or only counts. Each step writes all that it is given, or nothing.
pub(crate) struct Output<'a> {
    pub target: Target,
    /// `None` to count.
    pub code: Option<&'a mut [u8]>,
    pub length: usize,
    /// Where the buffer's first byte will run.
    pub address: u64,
}

impl Output<'_> {
    pub fn next_address(&self) -> u64 {
        self.address.wrapping_add(self.length as u64)
    }

    /// The length after `more` bytes, if there is room for them.
    #[inline]
    pub fn end_after(&self, more: usize) -> Result<usize, Error> {
        let room = self.code.as_ref().map_or(isize::MAX as usize, |code| code.len());
        match self.length.saturating_add(more) {
            end if end <= room => Ok(end),
            end => Err(Error::new(
                ErrorKind::BufferTooSmall,
                "the code needs {} bytes, and has room for {}",
            )
            .with(Detail::Size(end as u64))
            .with(Detail::Size(room as u64))),
        }
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let room =
            self.code.as_mut().and_then(|code| code.get_mut(self.length..)?.get_mut(..bytes.len()));
        self.length = match room {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.length.wrapping_add(bytes.len())
            }
            None => self.end_after(bytes.len())?,
        };
        Ok(())
    }

    pub fn instruction(&mut self, instruction: &Instruction) -> Result<(), Error> {
        let end = self.end_after(instruction.length())?;
        let mut scratch = [0; Instruction::MAX_LENGTH];
        let place = self.code.as_mut().and_then(|code| code.get_mut(self.length..end));
        instruction.encode(place.unwrap_or(&mut scratch))?;
        self.length = end;
        Ok(())
    }

    #[cfg(feature = "fast")]
    #[inline(always)]
    pub fn encoded(&mut self, encoded: &gpuisa_tables::fast::Encoded) -> Result<(), Error> {
        let end = self.end_after(encoded.length.into())?;
        let place = self.code.as_mut().and_then(|code| code.get_mut(self.length..end));
        (_, self.length) = (place.map(|place| encoded.store(place)), end);
        Ok(())
    }

    /// Appends `branch`, aimed at the address `to`.
    pub fn branch(&mut self, branch: &mut Instruction, to: u64) -> Result<(), Error> {
        let from = self.next_address();
        let distance = to.wrapping_sub(from).wrapping_sub(branch.length() as u64) as i64;
        let operand = branch.operands.iter_mut().find(|operand| operand.tag() == tag::BRANCH);
        let fits = match (operand, i32::try_from(distance), self.target.isa()) {
            (Some(operand), Ok(distance), _) => {
                *operand = Operand::new(Value::Branch(distance));
                true
            }
            (.., Some(Isa::Sass(isa))) => {
                let index = branch.sass_branch().ok_or(NO_BRANCH)?;
                sass::patch::set_operand(isa, branch, index, &distance.into()).is_ok()
            }
            (operand, ..) => operand.map(|_| false).ok_or(NO_BRANCH)?,
        };
        if fits {
            match self.instruction(branch) {
                Err(error) if error.kind() == ErrorKind::BadOperand => {}
                result => return result,
            }
        }
        let error = Error::new(ErrorKind::OutOfReach, "the branch at {} cannot reach {}");
        Err(error.with(Detail::Hex(from)).with(Detail::Hex(to)))
    }

    /// Appends a patch's unconditional branch to the address `to`.
    pub fn jump(&mut self, to: u64) -> Result<(), Error> {
        let mut jump = dispatch!(self.target.require_isa()?, patch::jump(self.target));
        let jump = jump.as_mut().map_err(|error| *error)?;
        self.branch(jump, to).and_then(|()| refuse_erratum(jump))
    }

    /// Appends `length` bytes of no-ops, which must be a whole number of them.
    pub fn pad(&mut self, length: usize) -> Result<(), Error> {
        let end = self.end_after(length)?;
        if length != 0 {
            let no_op = dispatch!(self.target.require_isa()?, patch::no_op(self.target));
            let no_op = no_op.as_ref().map_err(|error| *error)?;
            while self.length < end && self.code.is_some() {
                self.instruction(no_op)?;
            }
        }
        self.length = end;
        Ok(())
    }
}

const NO_BRANCH: Error = Error::new(ErrorKind::BadSite, "the instruction has no branch target");
