//! Name lookup by perfect hash.

include!(concat!(env!("OUT_DIR"), "/hash.rs"));

/// A name in a [`NameTable`]'s pool: its offset times 256, plus its length.
#[derive(Clone, Copy)]
pub struct Name(pub u32);

/// Maps each of a fixed set of names to a number.
pub struct NameTable {
    /// The text of all names.
    pub pool: &'static str,
    /// For each bucket, the seed that gives its names slots of their own.
    pub seeds: &'static [u16],
    /// The name in each slot.
    pub names: &'static [Name],
    /// The number in each slot.
    pub values: &'static [u16],
}

impl NameTable {
    /// The table of a build without text support.
    pub const EMPTY: Self = Self { pool: "", seeds: &[], names: &[], values: &[] };

    /// The text of the name in `slot`.
    #[inline]
    pub fn text(&self, slot: u16) -> &'static str {
        let text = |&Name(name): &Name| {
            let start = (name >> 8) as usize;
            self.pool.get(start..start + (name & 0xff) as usize)
        };
        self.names.get(usize::from(slot)).and_then(text).unwrap_or("")
    }

    /// The same text with whatever follows it in the pool, and its length.
    #[inline]
    pub fn padded(&self, slot: u16) -> (&'static [u8; 48], usize) {
        let padded = |&Name(name): &Name| {
            Some((
                self.pool.as_bytes().get((name >> 8) as usize..)?.first_chunk()?,
                (name & 0xff) as usize,
            ))
        };
        self.names.get(usize::from(slot)).and_then(padded).unwrap_or((&[0; 48], 0))
    }

    /// The number of `name`, in any letter case.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u16> {
        let slot = slot_of(name, self.seeds, self.names.len())?;
        let is_known = is_same(self.text(slot as u16).as_bytes(), name) && !name.is_empty();
        self.values.get(slot).copied().filter(|_| is_known)
    }
}

/// The only one of a table's slots in which `name` can be.
#[inline]
pub(crate) fn slot_of(name: &[u8], seeds: &[u16], slots: usize) -> Option<usize> {
    let hash = hash(name);
    Some(slot(hash, *seeds.get(bucket(hash, seeds.len()))?, slots))
}

/// Whether two names are equal in any letter case. Most are in the very same, which is faster to tell.
#[inline]
pub(crate) fn is_same(left: &[u8], right: &[u8]) -> bool {
    left == right || left.eq_ignore_ascii_case(right)
}
