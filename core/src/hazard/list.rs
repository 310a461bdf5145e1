//! The one operation on a list that each instruction needs.

/// `heapless` has this too, with a guard against panics that costs as much again.
#[inline(always)]
pub fn retain<T: Copy, const ROOM: usize>(
    list: &mut heapless::Vec<T, ROOM>,
    mut stays: impl FnMut(&T) -> bool,
) {
    let (items, mut kept) = (list.as_mut_slice(), 0);
    for index in 0..items.len() {
        let is_kept = items.get(index).is_some_and(&mut stays);
        // Storing it in any case saves a branch that nothing predicts.
        if let Some(&item) = items.get(index)
            && let Some(place) = items.get_mut(kept)
        {
            *place = item;
        }
        kept += usize::from(is_kept);
    }
    list.truncate(kept);
}
