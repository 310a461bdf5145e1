//! The debts of one rule, from the youngest to the oldest.

use gpuisa_tables::amd::hazard::{FOR_EVER, Span};

use crate::hazard::amd::debt::Debt;

/// The index behind the last of a chain.
pub const END: u8 = u8::MAX;

/// A debt, with the time of its start in place of its age.
#[derive(Clone, Copy)]
pub struct Link {
    producer: u32,
    pub span: Span,
    pub started: u32,
    note: u16,
    pace: u8,
    pub next: u8,
}

impl Link {
    #[inline]
    pub const fn new(Debt { producer, span, note, age, pace }: Debt, now: u32, next: u8) -> Self {
        Self { producer, span, started: now.wrapping_sub(age as u32), note, pace, next }
    }

    #[inline]
    pub fn lasts(&self, now: u32, life: u32) -> bool {
        now.wrapping_sub(self.started) < life
    }

    #[inline]
    pub fn debt(&self, now: u32) -> Debt {
        let Self { producer, span, started, note, pace, .. } = *self;
        let age = now.wrapping_sub(started).min(u32::from(FOR_EVER - 1)) as u8;
        Debt { producer, span, note, age, pace }
    }
}

#[derive(Clone, Copy)]
pub struct Head {
    /// It takes in the sketch of each debt.
    pub sketch: u64,
    /// The complement, so that an empty one is all zeros.
    not_first: u8,
}

impl Head {
    pub const EMPTY: Self = Self { sketch: 0, not_first: !END };

    #[inline(always)]
    pub fn first(&self) -> u8 {
        !self.not_first
    }

    /// Gives the index that it had before.
    #[inline(always)]
    pub fn set_first(&mut self, first: u8) -> u8 {
        !core::mem::replace(&mut self.not_first, !first)
    }

    /// Has the link `last`, or with [`END`] itself, lead to `next`. It gives where that led before.
    #[inline(always)]
    pub fn attach(&mut self, links: &mut [Link], last: u8, next: u8) -> u8 {
        match links.get_mut(usize::from(last)) {
            Some(link) => core::mem::replace(&mut link.next, next),
            None => self.set_first(next),
        }
    }
}

/// A chain as it reads at one time. It ends at the first debt that is as old as `life`.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub links: &'a [Link],
    pub head: Head,
    pub now: u32,
    pub life: u32,
}

impl<'a> Chain<'a> {
    /// Its links, with their indices.
    #[inline]
    pub fn links(self) -> impl Iterator<Item = (u8, &'a Link)> + Clone {
        let mut next = self.head.first();
        core::iter::from_fn(move || {
            let link =
                self.links.get(usize::from(next)).filter(|it| it.lasts(self.now, self.life))?;
            Some((core::mem::replace(&mut next, link.next), link))
        })
    }

    #[inline]
    pub fn debts(self) -> impl Iterator<Item = Debt> {
        self.links().map(move |(_, link)| link.debt(self.now))
    }

    /// Those that are on any of these registers.
    #[inline]
    pub fn overlapping(self, span: Span) -> impl Iterator<Item = Debt> {
        let links = self.links().filter(move |(_, link)| link.span.overlaps(span));
        links.map(move |(_, link)| link.debt(self.now))
    }
}
