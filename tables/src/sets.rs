//! Sets that are the bits of a number.

/// The numbers of the bits that are set, from the lowest.
#[inline]
pub fn members(set: impl Into<u64>) -> impl Iterator<Item = u8> + Clone {
    let mut rest = set.into();
    core::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() as u8 % 64)?;
        rest &= rest - 1;
        Some(lowest)
    })
}

/// The items whose indices are in a set.
#[inline]
pub fn picked<T>(items: &[T], set: impl Into<u64>) -> impl Iterator<Item = &T> + Clone {
    members(set).map_while(|index| items.get(usize::from(index)))
}
