//! What an assembler keeps of one label.

use crate::{Error, ErrorKind};

/// Room for one [`Label`](crate::Label). It is a `u32` of which every value is safe, and zero is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct LabelSlot(u32);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Unused,
    /// With the offset of the latest branch to it.
    Awaited(usize),
    Bound(usize),
}

impl State {
    pub fn bound(self) -> Option<usize> {
        if let Self::Bound(offset) = self { Some(offset) } else { None }
    }
}

const STATE_BITS: u32 = 2;

impl LabelSlot {
    /// It holds no label.
    pub const FREE: Self = Self(0);

    pub(super) fn new(state: State) -> Result<Self, Error> {
        let (tag, offset) = match state {
            State::Unused => (1, 0),
            State::Awaited(offset) => (2, offset),
            State::Bound(offset) => (3, offset),
        };
        match offset <= (u32::MAX >> STATE_BITS) as usize {
            true => Ok(Self((offset as u32) << STATE_BITS | tag)),
            false => {
                Err(Error::new(ErrorKind::OutOfReach, "labels reach only the first GiB of code"))
            }
        }
    }

    pub(super) fn state(self) -> Option<State> {
        let offset = (self.0 >> STATE_BITS) as usize;
        match self.0 & ((1 << STATE_BITS) - 1) {
            1 => Some(State::Unused),
            2 => Some(State::Awaited(offset)),
            3 => Some(State::Bound(offset)),
            _ => None,
        }
    }
}
