//! Finding all the cures for one instruction, each of which may change what it lacks.

use gpuisa_tables::amd::hazard::Cure;

use super::cures::Cures;
use super::debt::ELSEWHERE;
use super::lack::Lack;
use super::state::State;
use super::subject::Subject;
use crate::hazard::finding::Hazard;
use crate::{Instruction, decode};

/// Each round adds one kind of cure, or a wait for one counter.
const MOST_ROUNDS: usize = 32;

/// An instruction that may need cures.
#[derive(Clone, Copy)]
pub(crate) struct Consumer<'a> {
    pub instruction: &'a Instruction,
    pub subject: &'a Subject,
    /// Whether they must leave no debt, for code that is out of sight.
    pub pays_all: bool,
}

/// What a stream gets for one instruction.
pub(crate) enum Piece {
    /// Its cures start here, in place of any that were not enough.
    Start,
    Cure(u32),
    /// Its cures have cut so many instructions off an open clause.
    Itself {
        cut_off: u8,
    },
}

/// Adds to `cures` until they are enough, and takes `state` from `before` to behind them.
pub fn cure(
    before: &State,
    state: &mut State,
    Consumer { instruction, subject, pays_all }: Consumer,
    cures: &mut Cures,
    write: &mut dyn FnMut(Piece),
) -> Result<(), Hazard> {
    let mut rounds = 0..MOST_ROUNDS;
    loop {
        write(Piece::Start);
        let spelled = cures.each(before.hazards, instruction, &mut |word| {
            write(Piece::Cure(word));
            let (decoded, cure) = (
                decode(instruction.target(), &u128::from(word).to_le_bytes()),
                &mut Subject::default(),
            );
            state.study(cure, decoded.as_ref().map_err(|error| *error)?, Some(word));
            state.advance(cure, ELSEWHERE);
            state.setting.clause = 0;
            Ok(())
        });
        let is_open = |lack: &Lack| lack.cure != Cure::SNopBehind || !cures.needs_no_op_behind;
        let lack = state.lack(subject).filter(is_open);
        let Some(lack) = lack.or_else(|| pays_all.then(|| state.worst_debt(subject)).flatten())
        else {
            return Ok(());
        };
        if spelled.is_err() || rounds.next().is_none() || !cures.add(lack.cure, lack.amount) {
            return Err(lack.hazard());
        }
        *state = *before;
    }
}
