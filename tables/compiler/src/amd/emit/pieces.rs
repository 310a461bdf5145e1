//! Cuts mnemonics in two, so that they share as much text as they can.

use std::collections::{BTreeMap, BTreeSet};

use crate::emit::list;
use crate::source::{Error, Result};

/// The printer copies this many bytes of the pool at once.
const LONGEST_PIECE: usize = 32;
const INDEX_BITS: u32 = 12;
/// The bytes that a piece takes besides its text.
const OVERHEAD: usize = 2;
const ROUNDS: usize = 3;

/// The head and the tail of each name.
pub struct Pieces<'a>(BTreeMap<&'a str, [&'a str; 2]>);

impl<'a> Pieces<'a> {
    /// Each name takes the cut at which its share of the two pieces is least. A round shares them out as
    /// the one before has chosen.
    pub fn cut(names: impl Iterator<Item = &'a str>) -> Result<Self> {
        let names = BTreeSet::from_iter(names);
        let mut chosen = BTreeMap::new();
        let mut users = count(names.iter().flat_map(|name| cuts(name)));
        for _ in 0..ROUNDS {
            let share = |piece: &str| {
                users
                    .get(piece)
                    .map_or(u32::MAX as usize, |users| ((piece.len() + OVERHEAD) << 16) / users)
            };
            for &name in &names {
                let best = cuts(name).min_by_key(|[head, tail]| share(head) + share(tail));
                let too_long =
                    || Error(format!("`{name}` is not two pieces of {LONGEST_PIECE} bytes"));
                chosen.insert(name, best.ok_or_else(too_long)?);
            }
            users = count(chosen.values().copied());
        }
        if users.len() >= 1 << INDEX_BITS {
            return Err(Error("the pieces of mnemonics need indices of more bits".to_owned()));
        }
        Ok(Self(chosen))
    }

    /// The members of `Mnemonics` that hold these names.
    pub fn members(&self, names: &[Option<&str>]) -> String {
        let pieces = BTreeSet::from_iter(self.0.values().flatten().copied().chain([""]));
        let pieces = Vec::from_iter(pieces);
        let (mut pool, mut starts) = (String::new(), vec![0]);
        for piece in &pieces {
            pool += piece;
            starts.push(pool.len());
        }
        let names = list(names.iter().map(|name| {
            let index = |piece| pieces.partition_point(|&other| other < piece);
            let [head, tail] = name.map_or([0; 2], |name| self.0[name].map(index));
            format!("{:?}", &(head | tail << 12).to_le_bytes()[..3])
        }));
        format!("pool: b\"{pool}{:LONGEST_PIECE$}\", starts: &{starts:?}, names: &{names}", "")
    }
}

/// A tail starts at an underscore, or is empty.
fn cuts(name: &str) -> impl Iterator<Item = [&str; 2]> {
    let places = name.match_indices('_').map(|(at, _)| at).chain([name.len()]);
    let cuts = places.map(|at| <[&str; 2]>::from(name.split_at(at)));
    cuts.filter(|pieces| pieces.iter().all(|piece| piece.len() <= LONGEST_PIECE))
}

fn count<'a>(cuts: impl Iterator<Item = [&'a str; 2]>) -> BTreeMap<&'a str, usize> {
    let mut users = BTreeMap::new();
    cuts.flatten().for_each(|piece| *users.entry(piece).or_default() += 1);
    users
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_cut_where_they_share_most() {
        let names = ["v_add_f16", "v_add_f32", "v_add_u32", "v_sub_f16", "v_sub_f32", "v_sub_u32"];
        let Pieces(cuts) = Pieces::cut(names.into_iter()).unwrap();
        assert!(names.iter().all(|name| cuts[name] == [&name[..5], &name[5..]]), "{cuts:?}");
    }

    #[test]
    fn a_name_without_a_cut_that_fits_is_an_error() {
        let name = "v".repeat(LONGEST_PIECE + 1);
        assert!(Pieces::cut([name.as_str()].into_iter()).is_err());
    }
}
