//! The instructions that wait for some counts on any target.

use crate::amd::{Counter, NULL, WaitCounts, op};
use crate::{Error, Instruction, Target, build};

impl WaitCounts {
    /// The instructions that wait for these counts on `target`. Up to gfx9 that is one `s_waitcnt`. Then
    /// stores have an instruction of their own, and from gfx12 on so has each kind of operation.
    pub fn instructions(self, target: Target) -> impl Iterator<Item = Result<Instruction, Error>> {
        let [vm, exp, lgkm, store] = [0, 1, 2, 3].map(|counter| self.count(counter));
        let is_split = target.supports(op::S_WAIT_LOADCNT);
        let own_store = store.filter(|_| is_split || target.supports(op::S_WAITCNT_VSCNT));
        let joint = if own_store.is_some() { self.with_count(Counter::Store, None) } else { self };
        let has_joint = !is_split && (joint != Self::NONE || own_store.is_none());
        let waits = [
            has_joint.then(|| build(target, op::S_WAITCNT, joint)),
            own_store
                .filter(|_| !is_split)
                .map(|count| build(target, op::S_WAITCNT_VSCNT, (NULL, u32::from(count)))),
        ];

        let asynchronous = (self == Self::ALL).then_some(0);
        let parts = [
            (op::S_WAIT_LOADCNT, vm),
            (op::S_WAIT_SAMPLECNT, vm),
            (op::S_WAIT_BVHCNT, vm),
            (op::S_WAIT_STORECNT, store),
            (op::S_WAIT_EXPCNT, exp),
            (op::S_WAIT_DSCNT, lgkm),
            (op::S_WAIT_KMCNT, lgkm),
            (op::S_WAIT_ASYNCCNT, asynchronous),
            (op::S_WAIT_TENSORCNT, asynchronous),
        ];
        let parts = parts.into_iter().filter(move |&(opcode, _)| target.supports(opcode));
        waits.into_iter().flatten().chain(parts.filter_map(move |(opcode, count)| {
            let wait = build(target, opcode, u32::from(count?));
            // These are narrower than the others of their kind, and never pass a count that they cannot hold.
            let is_narrow = matches!(opcode, op::S_WAIT_BVHCNT | op::S_WAIT_KMCNT);
            (wait.is_ok() || !is_narrow).then_some(wait)
        }))
    }
}
