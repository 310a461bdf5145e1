//! The one operation on a list that each instruction needs.

/// `heapless` has this too, with a guard against panics that costs as much again.
#[inline(always)]
pub fn retain<T: Copy, const ROOM: usize>(
    list: &mut heapless::Vec<T, ROOM>,
    mut stays: impl FnMut(&mut T) -> bool,
) {
    let (items, mut kept) = (list.as_mut_slice(), 0);
    for index in 0..items.len() {
        let Some(mut item) = items.get(index).copied() else { break };
        let is_kept = stays(&mut item);
        // Storing it in any case saves a branch that nothing predicts.
        items.get_mut(kept).into_iter().for_each(|place| *place = item);
        kept += usize::from(is_kept);
    }
    list.truncate(kept);
}
