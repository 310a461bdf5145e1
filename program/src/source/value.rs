//! What an expression comes to, where the addresses of sections and of other files' symbols are unknown.
//!
//! The core's evaluator knows only numbers. So each unknown is moved in turn, and how the result follows
//! tells whether the expression adds that unknown, takes it away or cancels it.

use std::cell::{Cell, RefCell};

use gpuisa::text::{Symbol, evaluate};

use super::statement::{in_name, is_name};
use crate::model::{Named, Place};
use crate::object::amd::RelocationKind;

/// No mask, shift or product leaves both of these as they are.
const MOVES: [i64; 2] = [0x1e37_79b9_7f4a_7c15, !0x1e37_79b9_7f4a_7c15];
/// The sections that one expression may name. Each costs a reading of it.
const MOST_BASES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Constant(i64),
    /// It is made of addresses, and stays the same wherever the code is loaded.
    Distance(i64),
    Reference(Reference),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Reference {
    pub anchor: Anchor,
    pub addend: i64,
    /// What a suffix such as `@rel32@lo` asks for.
    pub kind: Option<RelocationKind>,
    /// The section whose start is taken away, as in `name - .`.
    pub from: Option<usize>,
    /// Whether the anchor stands left of a minus, which makes llvm-mc take it for an address in a literal.
    pub is_minuend: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    /// A place in a section of the text, and the symbol that names it.
    Label(Place, Option<usize>),
    /// One of the names that the text does not define, by its number.
    External(usize),
    /// What the patched file has under that name.
    InFile(Named),
}

/// Why an expression has no value.
pub enum Fault {
    Syntax(gpuisa::Error),
    Unlinkable,
}

impl Anchor {
    /// What it moves with.
    fn base(self) -> Self {
        match self {
            Self::Label(place, _) => Self::start_of(place.section),
            _ => self,
        }
    }

    fn start_of(section: usize) -> Self {
        Self::Label(Place { section, address: 0 }, None)
    }

    fn offset(self) -> u64 {
        if let Self::Label(place, _) = self { place.address } else { 0 }
    }
}

impl Reference {
    pub fn to(anchor: Anchor, kind: Option<RelocationKind>) -> Self {
        Self { anchor, addend: 0, kind, from: None, is_minuend: false }
    }

    /// The place that it is, if it is plainly one of the text.
    #[inline]
    pub fn place(&self) -> Option<Place> {
        let Anchor::Label(label, _) = self.anchor else { return None };
        (self.kind.is_none() && self.from.is_none()).then(|| label.plus(self.addend))
    }

    /// The address of that place, if it is in `section`.
    #[inline]
    pub fn within(&self, section: usize) -> Option<u64> {
        self.place().filter(|place| place.section == section).map(|place| place.address)
    }

    /// With every unknown at 0.
    pub fn number(&self) -> u64 {
        self.anchor.offset().wrapping_add_signed(self.addend)
    }

    fn bases(&self) -> impl Iterator<Item = (Anchor, i64)> + use<> {
        [(self.anchor.base(), 1)].into_iter().chain(self.from.map(|it| (Anchor::start_of(it), -1)))
    }
}

impl Value {
    /// That of the expression that `text` starts with, and the text behind it.
    pub fn of(text: &str, look_up: impl Fn(&str) -> Option<Self>) -> Result<(Self, &str), Fault> {
        if is_name(text) {
            // Asking again would double the work at each link of a chain.
            let unknown = || {
                evaluate(text, &|_: &str| None).map_or_else(Fault::Syntax, |_| Fault::Unlinkable)
            };
            return Ok((look_up(text).ok_or_else(unknown)?, &text[text.len()..]));
        }
        // Each with the end of its name.
        let (named, is_distance) = (RefCell::new(Vec::new()), Cell::new(false));
        let work_out = |moved: Option<Anchor>, by: i64| {
            let symbols = |name: &str| {
                Some(Symbol::Constant(match look_up(name)? {
                    Self::Constant(value) => value,
                    Self::Distance(value) => {
                        is_distance.set(true);
                        value
                    }
                    Self::Reference(reference) => {
                        let end = name.as_ptr().addr() + name.len() - text.as_ptr().addr();
                        named.borrow_mut().extend(moved.is_none().then_some((reference, end)));
                        let moves = reference.bases().filter(|&(base, _)| Some(base) == moved);
                        let by = moves.map(|(_, sign)| sign).sum::<i64>().wrapping_mul(by);
                        by.wrapping_add(reference.number() as i64)
                    }
                }))
            };
            match evaluate(text, &symbols).map_err(Fault::Syntax)? {
                (Symbol::Constant(value), rest) => Ok((value, rest)),
                _ => Err(Fault::Unlinkable),
            }
        };
        let (number, rest) = work_out(None, 0)?;
        let named = named.take();
        if named.is_empty() {
            return Ok((
                if is_distance.get() { Self::Distance } else { Self::Constant }(number),
                rest,
            ));
        }
        let (mut bases, mut added, mut from) = (Vec::new(), None, None);
        let mentions = || named.iter().flat_map(|(reference, _)| reference.bases()).map(|it| it.0);
        for base in mentions() {
            if bases.contains(&base) {
                continue;
            }
            bases.push(base);
            let [one, other] =
                MOVES.map(|by| work_out(Some(base), by).map(|it| it.0.wrapping_sub(number)));
            // A comparison may not follow either, but only a second mention can cancel the first.
            let may_cancel =
                bases.len() <= MOST_BASES && mentions().filter(|&it| it == base).count() > 1;
            match ([one?, other?], base) {
                ([0, 0], _) if may_cancel => {}
                (MOVES, _) if added.is_none() => added = Some(base),
                (by, Anchor::Label(start, _))
                    if by == MOVES.map(i64::wrapping_neg) && from.is_none() =>
                {
                    from = Some(start.section)
                }
                _ => return Err(Fault::Unlinkable),
            }
        }
        let suffixes = named.iter().filter(|(reference, _)| reference.kind.is_some()).count();
        let value = match named.iter().find(|(it, _)| Some(it.anchor.base()) == added) {
            None if from.is_none() && suffixes == 0 => Self::Distance(number),
            Some(&(reference, end)) if suffixes == reference.kind.is_some().into() => {
                let addend = number.wrapping_sub(reference.anchor.offset() as i64);
                let is_minuend = has_outer_minus(&text[end..text.len() - rest.len()]);
                Self::Reference(Reference { addend, from, is_minuend, ..reference })
            }
            _ => return Err(Fault::Unlinkable),
        };
        Ok((value, rest))
    }
}

/// Whether `rest`, which follows a value, subtracts outside any bracket that it opens.
fn has_outer_minus(rest: &str) -> bool {
    let (mut depth, mut follows_value) = (0, true);
    rest.bytes().filter(|byte| !byte.is_ascii_whitespace()).any(|byte| {
        let is_minus = byte == b'-' && follows_value && depth == 0;
        depth = (depth + i32::from(byte == b'(') - i32::from(byte == b')')).max(0);
        follows_value = byte == b')' || in_name(byte);
        is_minus
    })
}
