//! Builds the perfect hash tables of names.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::emit::list;
use crate::hash::{bucket, hash, slot};
use crate::source::{Error, Result};

/// The text of all names, each stored once however many tables or longer names hold it.
#[derive(Default)]
pub struct Pool {
    pub text: String,
    offsets: BTreeMap<String, usize>,
}

impl Pool {
    /// The name's offset times 256, plus its length.
    pub fn intern(&mut self, name: &str) -> usize {
        let offset = *self.offsets.entry(name.to_owned()).or_insert_with(|| {
            self.text.find(name).unwrap_or_else(|| {
                self.text.push_str(name);
                self.text.len() - name.len()
            })
        });
        offset << 8 | name.len()
    }
}

/// Names and their numbers, each in a slot of its own.
pub struct NameTable {
    pub seeds: Vec<u16>,
    slots: Vec<Option<(String, u16)>>,
}

impl NameTable {
    pub fn new(names: &BTreeMap<String, u16>) -> Result<Self> {
        let mut slots = vec![None; names.len() + names.len() / 16 + 1];
        let mut seeds = vec![0; names.len() / 3 + 1];
        let mut buckets = vec![Vec::new(); seeds.len()];
        for (name, &value) in names {
            let hash = hash(name.as_bytes());
            buckets[bucket(hash, seeds.len())].push((hash, name, value));
        }
        // Large buckets go first, while most slots are still free.
        let mut buckets: Vec<_> = buckets.into_iter().enumerate().collect();
        buckets.sort_by_key(|(_, members)| Reverse(members.len()));
        for (index, members) in buckets {
            let place = |seed| {
                let mut taken = Vec::new();
                for &(hash, ..) in &members {
                    let slot = slot(hash, seed, slots.len());
                    (slots[slot].is_none() && !taken.contains(&slot)).then(|| taken.push(slot))?;
                }
                Some((seed, taken))
            };
            let (seed, taken) = (0..=u16::MAX)
                .find_map(place)
                .ok_or_else(|| Error(format!("no perfect hash separates {members:?}")))?;
            seeds[index] = seed;
            for (slot, (_, name, value)) in taken.into_iter().zip(members) {
                slots[slot] = Some((name.clone(), value));
            }
        }
        Ok(Self { seeds, slots })
    }

    /// The Rust expression of the number in each slot.
    pub fn values(&self) -> String {
        list(self.slots.iter().map(|slot| slot.as_ref().map_or(0, |(_, value)| *value)))
    }

    /// The Rust expression of this table. The caller emits `pool.text` as `NAME_POOL`.
    pub fn emit(&self, pool: &mut Pool) -> String {
        let mut longest_first: Vec<_> = self.slots.iter().flatten().collect();
        longest_first.sort_by_key(|(name, _)| Reverse(name.len()));
        longest_first.into_iter().for_each(|(name, _)| _ = pool.intern(name));
        let names = self.slots.iter().map(|slot| slot.as_ref().map_or(0, |s| pool.intern(&s.0)));
        format!(
            "NameTable {{ pool: NAME_POOL, seeds: &{}, names: &{}, values: &{} }}",
            list(&self.seeds),
            list(names.map(|name| format!("crate::names::Name({name})"))),
            self.values(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_its_own_slot_in_any_letter_case() {
        let names = (0..3000).map(|n| (format!("v_op{n}_f32"), n)).collect();
        let table = NameTable::new(&names).unwrap();
        for (name, value) in names {
            let hash = hash(name.to_uppercase().as_bytes());
            let slot = slot(hash, table.seeds[bucket(hash, table.seeds.len())], table.slots.len());
            assert_eq!(table.slots[slot], Some((name, value)));
        }
    }
}
