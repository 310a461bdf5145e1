//! Mending instructions that come one by one, with no way back.

use gpuisa_tables::amd::hazard::{Involvement, RuleTraits, Wait};

use super::cures::{Counts, Cures};
use super::debt::ELSEWHERE;
use super::mending::{Consumer, Piece, cure};
use super::state::State;
use super::subject::Subject;
use super::tracker::Tracker;
use crate::{Error, ErrorKind};

const INCURABLE: Error = Error::new(
    ErrorKind::BrokenRule,
    "the instruction has a hazard that nothing before it can cure",
);
const INDEXING: Error =
    Error::new(ErrorKind::BrokenRule, "a tracker cannot follow a loop or a call in index mode");

/// The waits that go before an instruction.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Waits {
    counts: Counts,
    /// Each one's word, and what it is involved in.
    list: heapless::Vec<(u32, &'static Involvement), 4>,
}

impl Waits {
    #[inline]
    pub fn words(&self) -> impl Iterator<Item = u32> {
        self.list.iter().map(|&(word, _)| word)
    }
}

impl Tracker {
    /// Whether `subject` needs no cure but any `waits` that it sets. Nearly all do.
    #[inline(always)]
    pub(crate) fn needs_only_waits(&self, subject: &Subject, waits: &mut Option<Waits>) -> bool {
        let rules = self.state.at_risk(subject);
        rules == 0 || self.find_waits(rules, subject, waits.insert(Waits::default()))
    }

    #[inline(never)]
    fn find_waits(&self, rules: u64, subject: &Subject, waits: &mut Waits) -> bool {
        let (State { hazards, setting, .. }, Waits { counts, list }) = (&self.state, waits);
        let mut add = |(wait, word): (&Wait, u32)| {
            let (opcode, blank) = wait.blank.filter(|_| setting.clause == 0)?;
            let own = hazards.plain(opcode)?;
            // Only a wait for all its counters to be 0 passes a test, and may so pay more.
            let is_told = own.asks == 0 || word != blank;
            (is_told && own.starts & subject.involvement.risks == 0).then_some(())?;
            list.push((word, own)).ok()
        };
        self.state.lacks_only_waits(rules, subject, counts)
            && counts.waits(hazards).all(|it| add(it).is_some())
    }

    /// Goes past a subject that [needs no more](Self::needs_only_waits) than `waits`.
    #[inline(always)]
    pub(crate) fn pass(&mut self, waits: &Option<Waits>, subject: &Subject) {
        if let Some(waits) = waits.as_ref().filter(|it| !it.list.is_empty()) {
            self.pass_waits(waits);
        }
        self.state.advance(subject, ELSEWHERE);
    }

    #[inline(never)]
    fn pass_waits(&mut self, Waits { counts, list }: &Waits) {
        self.state.wait(counts);
        list.iter().for_each(|(_, involvement)| self.state.pass_wait(involvement));
    }

    /// Has `write` append the cures for any `consumer`, and then that. If `write` fails, nothing has changed here.
    pub(crate) fn emit(
        &mut self,
        consumer: Consumer,
        write: &mut dyn FnMut(Piece) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if consumer.pays_all && self.state.setting.is_indexing {
            return Err(INDEXING);
        }
        let (before, mut cures, mut written) = (self.state, Cures::default(), Ok(()));
        self.state.lack(consumer.subject).map(|it| cures.add(it.cure, it.amount));
        let write_cure = &mut |piece: Piece| written = written.and_then(|()| write(piece));
        let cured = cure(&before, &mut self.state, consumer, &mut cures, write_cure);
        let cut_off = if cures.is_empty() { 0 } else { before.setting.clause };
        let outcome = cured.or(Err(INCURABLE)).and(written);
        let outcome = outcome.and_then(|()| write(Piece::Itself { cut_off }));
        outcome.inspect_err(|_| self.state = before)?;
        self.state.advance(consumer.subject, ELSEWHERE);
        Ok(())
    }

    /// Keeps the debts so far for a label that is yet to come.
    pub(crate) fn carry(&mut self) {
        self.carried.add_all(&self.state.debts);
        self.carried_setting.get_or_insert(self.state.setting).join(&self.state.setting);
    }

    /// Takes in what any branch to a label may bring. `is_last` if no branch waits for another.
    pub(crate) fn reach_label(&mut self, is_awaited: bool, is_last: bool) {
        if is_awaited && let Some(setting) = &self.carried_setting {
            self.state.debts.add_all(&self.carried);
            self.state.setting.join(setting);
        }
        if is_last {
            self.carried.clear(u64::MAX);
            self.carried_setting = None;
        }
        self.state.assume(RuleTraits::ASSUMED);
    }
}

#[cfg(test)]
mod tests {
    use gpuisa_tables::amd::hazard::HAZARDS;
    use gpuisa_tables::picked;

    /// [`State::pass_wait`](super::State::pass_wait) follows none.
    #[test]
    fn a_wait_meets_no_lead_without_registers() {
        for hazards in HAZARDS.iter().flatten() {
            for (opcode, _) in hazards.waits.iter().filter_map(|wait| wait.blank) {
                let leads = hazards.plain(opcode).expect("each opcode has a kind").leads;
                assert!(picked(hazards.leads, leads).all(|lead| lead.side.marks != 0));
            }
        }
    }
}
