//! The instructions that wait for some counts on any target.

use gpuisa_tables::symbols::SPLIT_WAITS;

use crate::amd::{Counter, NULL, WaitCounts, op};
use crate::{Error, Instruction, Opcode, Target, build};

impl WaitCounts {
    /// The instructions that wait for these counts on `target`. Up to gfx9 that is one `s_waitcnt`. Then
    /// stores have an instruction of their own, and from gfx12 on so has each kind of operation.
    pub fn instructions(self, target: Target) -> impl Iterator<Item = Result<Instruction, Error>> {
        let store = self.count_of(Counter::Store);
        let is_split = target.supports(Opcode(SPLIT_WAITS[0].opcode));
        let own_store = store.filter(|_| is_split || target.supports(op::S_WAITCNT_VSCNT));
        let joint = if own_store.is_some() { self.with_count(Counter::Store, None) } else { self };
        let has_joint = !is_split && (joint != Self::NONE || own_store.is_none());
        let waits = [
            has_joint.then(|| build(target, op::S_WAITCNT, joint)),
            own_store
                .filter(|_| !is_split)
                .map(|count| build(target, op::S_WAITCNT_VSCNT, (NULL, u32::from(count)))),
        ];

        let parts = SPLIT_WAITS.iter().filter(move |part| target.supports(Opcode(part.opcode)));
        waits.into_iter().flatten().chain(parts.filter_map(move |part| {
            let of_all = (self == Self::ALL).then_some(0);
            let count = part.counter.map_or(of_all, |counter| self.count(counter.into()))?;
            let wait = build(target, Opcode(part.opcode), u32::from(count));
            (wait.is_ok() || !part.is_narrow).then_some(wait)
        }))
    }
}
