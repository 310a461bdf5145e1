//! Finds which old instruction each line of a listing is. Its comment tells, where it has kept one.
//! The others are matched by what they are.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::ops::Range;

use gpuisa::patch::Patcher;
use gpuisa::sass::Control;
use gpuisa::{Opcode, Target};
use imara_diff::{Algorithm, Diff, InternedInput, Interner};

use super::known::Known;
use super::written::Written;
use crate::model::spell::literal_size;
use crate::model::{Place, Step};
use crate::source::Use;

/// What a line has to do with its model.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// It has no model.
    None,
    /// It is that instruction, or stands in its place.
    InPlace,
    /// It is taken for that instruction because nothing else is like it, but tells nothing of its place.
    Alike,
    Copy,
}

/// What two lines must share to be taken for the same.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Address(u64),
    Bytes(Vec<u8>),
    Unique(usize),
}

/// Gives models to those of `written` that have none, from the instructions in `range`.
pub fn claims<'old>(
    known: &Known<'old>,
    section: usize,
    range: Range<u64>,
    written: &mut [Written<'_, 'old>],
) -> Vec<Claim> {
    let old = Vec::from_iter(known.steps(section, range.clone()));
    let mut taken = vec![false; old.len()];
    let mut claims = vec![Claim::None; written.len()];
    // Of several copies, the original is the one that follows its old neighbour.
    for must_follow in [true, false] {
        let mut before = None;
        for (line, claim) in written.iter().zip(&mut claims) {
            let Some(model) = line.model else { continue };
            let follows = before.replace(model.end()).unwrap_or(range.start) == model.address;
            if *claim != Claim::InPlace {
                let index = old.binary_search_by_key(&model.address, |it| it.address).ok();
                let free = index.filter(|&index| !taken[index] && (follows || !must_follow));
                *claim = free
                    .inspect(|&index| taken[index] = true)
                    .map_or(Claim::Copy, |_| Claim::InPlace);
            }
        }
    }
    if !taken.contains(&false) || !claims.contains(&Claim::None) {
        return claims;
    }

    let target = known.module.target_at(Place { section, address: range.start });
    let names_literals =
        written.iter().any(|it| it.link.is_some_and(|link| matches!(link.used, Use::Literal(..))));
    let holds_reference = |step: &Step| {
        !known.operands(Place { section, address: step.address }).is_empty()
            || known.relocations_in(section, step).next().is_some()
    };
    let old_keys = Vec::from_iter(old.iter().zip(&taken).map(|(step, &is_taken)| match is_taken {
        true => Key::Address(step.address),
        false => key(target, step.bytes, names_literals && holds_reference(step)),
    }));
    let new_keys = Vec::from_iter(written.iter().zip(&claims).map(|(line, claim)| {
        match (line.model, claim) {
            (Some(model), Claim::InPlace) => Key::Address(model.address),
            (Some(_), _) => Key::Unique(line.offset),
            (None, _) => key(target, line.code, line.link.is_some()),
        }
    }));
    let kept = common(&old_keys, &new_keys);

    let codes = Vec::from_iter(written.iter().map(|line| line.code));
    let mut pair = |pairs: Vec<(usize, usize)>, claim, taken: &mut [bool], claims: &mut [Claim]| {
        for (from, to) in pairs {
            if !taken[from] && claims[to] == Claim::None {
                (taken[from], claims[to], written[to].model) = (true, claim, Some(old[from]));
            }
        }
    };
    pair(kept.clone(), Claim::InPlace, &mut taken, &mut claims);
    let left = |olds: Range<usize>, news: Range<usize>, taken: &[bool], claims: &[Claim]| {
        (
            Vec::from_iter(olds.filter(|&it| !taken[it])),
            Vec::from_iter(news.filter(|&it| claims[it] == Claim::None)),
        )
    };
    let (olds, news) = left(0..old.len(), 0..codes.len(), &taken, &claims);
    pair(
        in_order(&olds, &news, |it| &old_keys[it], |it| &new_keys[it]),
        Claim::Alike,
        &mut taken,
        &mut claims,
    );
    let opcode =
        |code| -> Option<Opcode> { gpuisa::scan(target, code).ok().map(|scan| scan.opcode) };
    let mut start = (0, 0);
    for end in kept.into_iter().chain([(old.len(), codes.len())]) {
        let (olds, news) = left(start.0..end.0, start.1..end.1, &taken, &claims);
        start = end;
        pair(
            in_order(&olds, &news, |it| opcode(old[it].bytes), |it| opcode(codes[it])),
            Claim::Alike,
            &mut taken,
            &mut claims,
        );
    }
    claims
}

/// The indices of the lines that a diff leaves unchanged. It takes a window at a time, since a diff of code
/// that repeats itself takes quadratic time.
fn common(old: &[Key], new: &[Key]) -> Vec<(usize, usize)> {
    const WINDOW: usize = 512;
    let (mut all, mut start, mut window) = (Vec::new(), (0, 0), WINDOW);
    loop {
        let [before, after] =
            [&old[start.0..], &new[start.1..]].map(|rest| &rest[..rest.len().min(window)]);
        let mut input = InternedInput {
            before: Vec::new(),
            after: Vec::new(),
            interner: Interner::new(window),
        };
        input.update_before(before.iter());
        input.update_after(after.iter());
        let diff = Diff::compute(Algorithm::Myers, &input);
        let olds =
            (0..before.len()).filter(|&it| !diff.is_removed(it as u32)).map(|it| start.0 + it);
        let news = (0..after.len()).filter(|&it| !diff.is_added(it as u32)).map(|it| start.1 + it);
        let kept = Vec::from_iter(olds.zip(news));
        if before.len() < window && after.len() < window {
            return [all, kept].concat();
        } else if kept.len() < window / 4 {
            window *= 2;
            continue;
        }
        // The window's end may have led the later ones astray.
        all.extend(&kept[..kept.len() / 2]);
        (start, window) = (kept[kept.len() / 2], WINDOW);
    }
}

/// The bytes without what an edit elsewhere changes: a branch's distance and a literal that is a reference.
/// Tuning changes control bits most of all, so those go too.
fn key(target: Target, code: &[u8], holds_reference: bool) -> Key {
    let mut plain = code.to_vec();
    if let Ok(instruction) = gpuisa::decode(target, code) {
        let mut patcher = Patcher::new(target, &mut plain);
        _ = instruction.branch_target(0).map(|_| patcher.set_branch_target(0, 0));
        _ = instruction.control().map(|_| patcher.set_control(0, Control::stalling(1)));
        if holds_reference && instruction.literal().is_some() {
            plain.truncate(code.len() - literal_size(&instruction));
        }
    }
    Key::Bytes(plain)
}

/// Pairs the first old line with each key to the first new one, and so on.
fn in_order<K: Eq + Hash>(
    olds: &[usize],
    news: &[usize],
    old_key: impl Fn(usize) -> K,
    new_key: impl Fn(usize) -> K,
) -> Vec<(usize, usize)> {
    let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
    olds.iter().for_each(|&old| waiting.entry(old_key(old)).or_default().push_back(old));
    news.iter()
        .filter_map(|&new| Some((waiting.get_mut(&new_key(new))?.pop_front()?, new)))
        .collect()
}
