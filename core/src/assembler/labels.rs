//! Labels. The branches that wait for one need no storage: until it is bound, each aims at the one
//! before it, and the first at itself.

use super::Assembler;
use super::slot::{LabelSlot, State};
use crate::types::error::Detail;
use crate::verbs::output::Output;
use crate::{Error, ErrorKind, Instruction, Label, decode};

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// A new label, to [`bind`](Self::bind) later.
    pub fn label(&mut self) -> Result<Label, Error> {
        self.add_label(State::Unused)
    }

    /// A new label at the next instruction.
    pub fn label_here(&mut self) -> Result<Label, Error> {
        self.add_label(State::Bound(self.length())).inspect(|_| self.track_label(State::Unused))
    }

    /// Puts `label` at the next instruction, and aims the branches that wait for it.
    ///
    /// On gfx10.1, a branch that would get the offset 0x3f gets a no-op behind it. The code from there
    /// on moves, with its labels.
    pub fn bind(&mut self, label: Label) -> Result<(), Error> {
        if let (true, State::Awaited(latest)) =
            (self.target().has_offset_3f_bug(), self.state(label)?)
        {
            self.avoid_erratum(label, latest)?;
        }
        let bound = LabelSlot::new(State::Bound(self.length()))?;
        let state = self.state(label)?;
        match state {
            State::Bound(_) => return Err(bad_label("label {} is already bound", label)),
            State::Awaited(latest) if self.output.code.is_some() => {
                self.aim_waiting(label, latest, false)?;
                self.aim_waiting(label, latest, true)?;
            }
            _ => {}
        }
        self.store(label, bound);
        self.track_label(state);
        Ok(())
    }

    /// The offset of `label`, once it is bound. On gfx10.1, it can move while an earlier branch waits.
    pub fn offset_of(&self, label: Label) -> Option<usize> {
        self.state(label).ok()?.bound()
    }

    pub(super) fn branch_to(
        &mut self,
        branch: &mut Instruction,
        label: Label,
        is_bare: bool,
    ) -> Result<(), Error> {
        if self.tracker.is_some() && branch.control().is_some() {
            return self.schedule(branch, is_bare, Some(label));
        } else if self.tracker.is_some() {
            let (unaimed, state) = (*branch, self.state(label)?);
            return self.track(&unaimed, Some(state), &mut |this| this.write_branch(branch, label));
        }
        self.append_aimed(branch, |this, branch| this.write_branch(branch, label))
    }

    pub(super) fn write_branch(
        &mut self,
        branch: &mut Instruction,
        label: Label,
    ) -> Result<(), Error> {
        let here = self.length();
        let awaited = LabelSlot::new(State::Awaited(here))?;
        let (to, slot) = match self.state(label)? {
            State::Bound(offset) => (offset, None),
            State::Awaited(earlier) => (earlier, Some(awaited)),
            State::Unused => (here, Some(awaited)),
        };
        // If this branch cannot reach an earlier one, then that one cannot reach the label.
        let culprit = if slot.is_some() { to } else { here };
        self.output.branch(branch, to as u64).map_err(|error| naming(error, culprit, label))?;
        if let Some(slot) = slot {
            self.store(label, slot);
            if self.output.code.is_none() && self.target().has_offset_3f_bug() {
                self.note_waiting_branch(here)?;
            }
        }
        Ok(())
    }

    /// The offsets of the branches that wait for `label`, the latest first.
    pub(super) fn waiting(&self, label: Label) -> impl Iterator<Item = usize> {
        let latest = if let Ok(State::Awaited(at)) = self.state(label) { Some(at) } else { None };
        core::iter::successors(latest, |&offset| {
            let branch = decode(self.target(), self.output.code.as_deref()?.get(offset..)?).ok()?;
            Some(branch.branch_target(offset as u64)? as usize).filter(|&earlier| earlier < offset)
        })
    }

    pub(super) fn states(&self) -> impl Iterator<Item = (Label, State)> {
        (0..=u32::MAX)
            .zip(self.slots())
            .map_while(|(number, slot)| Some((Label(number), slot.state()?)))
    }

    pub(super) fn move_labels(&mut self, moved: &dyn Fn(usize) -> usize) {
        for slot in self.borrowed_slots.as_deref_mut().unwrap_or(&mut self.own_slots) {
            let state = match slot.state() {
                Some(State::Awaited(offset)) => State::Awaited(moved(offset)),
                Some(State::Bound(offset)) => State::Bound(moved(offset)),
                _ => continue,
            };
            *slot = LabelSlot::new(state).unwrap_or(*slot);
        }
    }

    /// Follows the waiting branches back from the one at `offset`.
    fn aim_waiting(&mut self, label: Label, mut offset: usize, writes: bool) -> Result<(), Error> {
        let Output { target, length: here, .. } = self.output;
        let code = self.output.code.as_deref_mut().and_then(|code| code.get_mut(..here));
        let code = code.unwrap_or_default();
        let lost = || bad_label("a branch to label {} was overwritten", label);
        loop {
            let mut branch =
                decode(target, code.get(offset..).ok_or_else(lost)?).or(Err(lost()))?;
            let earlier = branch.branch_target(offset as u64).filter(|&to| to <= offset as u64);
            let earlier = earlier.ok_or_else(lost)? as usize;
            let code = Some(&mut *code).filter(|_| writes);
            Output { target, code, length: offset, address: 0 }
                .branch(&mut branch, here as u64)
                .map_err(|error| naming(error, offset, label))?;
            if core::mem::replace(&mut offset, earlier) == earlier {
                return Ok(());
            }
        }
    }

    pub(super) fn check_labels(&mut self) -> Result<(), Error> {
        for (number, slot) in (0..=u32::MAX).zip(self.slots()) {
            if let Some(State::Awaited(offset)) = slot.state() {
                let message = "the branch at {} aims at label {}, which is never bound";
                let error = Error::new(ErrorKind::UnboundLabel, message);
                return Err(error.with(Detail::Hex(offset as u64)).with(Label(number)));
            }
        }
        Ok(())
    }

    pub(super) fn label_count(&self) -> u32 {
        self.slots().partition_point(|&slot| slot != LabelSlot::FREE) as u32
    }

    fn add_label(&mut self, state: State) -> Result<Label, Error> {
        let label = Label(self.label_count());
        if label.0 as usize >= self.slots().len() {
            let error = Error::new(ErrorKind::BufferTooSmall, "there is room for only {} labels");
            return Err(error.with(label.0));
        }
        self.store(label, LabelSlot::new(state)?);
        Ok(label)
    }

    fn state(&self, label: Label) -> Result<State, Error> {
        let state = self.slots().get(label.0 as usize).and_then(|slot| slot.state());
        state.ok_or_else(|| bad_label("this assembler has no label {}", label))
    }

    fn slots(&self) -> &[LabelSlot] {
        self.borrowed_slots.as_deref().unwrap_or(&self.own_slots)
    }

    fn store(&mut self, label: Label, slot: LabelSlot) {
        let slots = self.borrowed_slots.as_deref_mut().unwrap_or(&mut self.own_slots);
        if let Some(place) = slots.get_mut(label.0 as usize) {
            *place = slot;
        }
    }
}

fn bad_label(message: &'static str, label: Label) -> Error {
    Error::new(ErrorKind::BadLabel, message).with(label)
}

/// Names the label in the error of a branch that is out of reach.
fn naming(error: Error, offset: usize, label: Label) -> Error {
    match error.kind() {
        ErrorKind::OutOfReach => Error::new(error.kind(), "the branch at {} cannot reach label {}")
            .with(Detail::Hex(offset as u64))
            .with(label),
        _ => error,
    }
}
