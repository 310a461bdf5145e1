//! How far AMD's branches go, and where more of them can stand.

use gpuisa::amd::hints::Hint;
use gpuisa::amd::op;
use gpuisa::{Flow, Target, Value};

use crate::Result;
use crate::error::error;
use crate::model::{Part, Section, spell};
use crate::rewrite::draft::Draft;

/// In bytes, either way.
pub const REACH: u64 = 4 << 15;
/// The distance in bytes that gfx10.1 mishandles.
pub const ERRATUM_DISTANCE: u64 = 4 * 0x3f;
/// Of the places in so many bytes, only the best is kept.
const SHORE_SPACING: u64 = 1024;
/// New code may count on the bytes between `s_getpc_b64` and the few instructions that add to it.
const SEQUENCE: u32 = 6;

/// A place between two instructions of a draft where an island does no harm.
#[derive(Clone, Copy)]
pub struct Shore {
    pub offset: u64,
    pub rank: Rank,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Anywhere,
    /// On gfx10.1, a branch where there was none can part accesses that then need a wait.
    BehindBranch,
    /// Nothing runs into it.
    BehindEnd,
}

impl Shore {
    pub fn is_in_the_way(self) -> bool {
        self.rank != Rank::BehindEnd
    }
}

pub fn reaches(distance: i64) -> bool {
    (-(REACH as i64)..REACH as i64).contains(&distance)
}

/// `s_branch`, by `distance` bytes from its end.
pub fn branch(target: Target, distance: i64) -> Result<Vec<u8>> {
    let built = gpuisa::build(target, op::S_BRANCH, Value::Branch(distance as i32));
    built
        .and_then(|it| spell::bytes(&it))
        .map_err(|why| error!(Refused, "a branch cannot reach its target: {why}"))
}

/// In order.
pub fn shores(target: Target, section: &Section, draft: &Draft) -> Vec<Shore> {
    let (mut shores, mut counted) = (Vec::<Shore>::new(), 0u32);
    for part in section.parts.iter().filter(|part| !part.is_data) {
        let [start, end] = [part.address, part.end()].map(|address| draft.label(address));
        let code = draft.code.get(start as usize..end as usize).unwrap_or_default();
        for item in Part::new(target, start, code).items() {
            let instruction = item.decoded.as_ref().ok();
            counted = counted.saturating_sub(1).max(
                match instruction.map(|it| (it.hint(), it.reads_pc())) {
                    Some((Some(Hint::Clause(length)), _)) => length,
                    Some((Some(Hint::Delay { skip, .. }), _)) => skip + 1,
                    Some((_, true)) => SEQUENCE,
                    Some(_) => 0,
                    None => 1,
                },
            );
            let rank = match instruction.map(|it| it.flow()) {
                Some(Flow::Branch | Flow::End) => Rank::BehindEnd,
                Some(Flow::ConditionalBranch) => Rank::BehindBranch,
                _ => Rank::Anywhere,
            };
            let shore = Shore { offset: item.end(), rank };
            match shores.last_mut() {
                _ if counted != 0 || draft.is_rigid_at(shore.offset) => {}
                Some(last) if last.offset / SHORE_SPACING == shore.offset / SHORE_SPACING => {
                    *last = if rank > last.rank { shore } else { *last };
                }
                _ => shores.push(shore),
            }
        }
    }
    shores.sort_by_key(|shore| shore.offset);
    shores
}
