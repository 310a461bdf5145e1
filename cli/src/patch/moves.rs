//! Finds where each old instruction is in the new code.

use std::collections::{BTreeMap, BTreeSet};

use gpuisa::Instruction;
use gpuisa::sass::Control;

use super::change::Change;
use crate::input::program::Item;

/// By old address, the new one. An instruction that is gone, or that became another opcode, has none.
pub type Moves = BTreeMap<u64, u64>;

/// A listing's comments tell, where the lines have kept them. The others are matched by what they are.
pub fn find(change: &Change) -> Moves {
    let decoded = |item: Item| Some((item.address, item.decoded.ok()?));
    let mut old: BTreeMap<u64, Instruction> = change.old.items().filter_map(decoded).collect();
    let mut new: BTreeMap<u64, Instruction> = change.new_items().filter_map(decoded).collect();
    let mut moves = Moves::new();
    let mut pair = |old: &mut BTreeMap<u64, Instruction>,
                    new: &mut BTreeMap<u64, Instruction>,
                    pairs: Vec<(u64, u64)>| {
        for (from, to) in pairs {
            if old.get(&from).zip(new.get(&to)).is_some_and(|(a, b)| a.opcode() == b.opcode()) {
                old.remove(&from);
                new.remove(&to);
                moves.insert(from, to);
            }
        }
    };

    let kept = Vec::from_iter(
        new.iter().filter(|(at, it)| old.get(at) == Some(it)).map(|(&at, _)| (at, at)),
    );
    pair(&mut old, &mut new, kept);
    let listed = Vec::from_iter(new.keys().filter_map(|to| Some((*change.origins.get(to)?, *to))));
    pair(&mut old, &mut new, listed);
    let alike = in_order(&old, &new, without_control);
    pair(&mut old, &mut new, alike);
    let in_place = Vec::from_iter(new.keys().map(|&at| (at, at)));
    pair(&mut old, &mut new, in_place);
    let others = in_order(&old, &new, Instruction::opcode);
    pair(&mut old, &mut new, others);
    moves
}

/// Pairs the first old instruction with each key to the first new one, and so on.
fn in_order<Key: Ord>(
    old: &BTreeMap<u64, Instruction>,
    new: &BTreeMap<u64, Instruction>,
    key: impl Fn(&Instruction) -> Key,
) -> Vec<(u64, u64)> {
    let mut waiting: BTreeMap<Key, BTreeSet<u64>> = BTreeMap::new();
    for (&address, instruction) in old {
        waiting.entry(key(instruction)).or_default().insert(address);
    }
    new.iter().filter_map(|(&to, it)| Some((waiting.get_mut(&key(it))?.pop_first()?, to))).collect()
}

fn without_control(instruction: &Instruction) -> String {
    let mut plain = *instruction;
    // AMD has none to take away.
    let _ = plain.set_control(Control::stalling(1));
    plain.to_string()
}
