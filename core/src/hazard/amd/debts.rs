//! What earlier instructions have left to wait for, in a fixed room.

use gpuisa_tables::amd::hazard::{MOST_RULES, Span};

/// The place of an instruction that is not in the code.
pub const ELSEWHERE: u32 = u32::MAX;
/// The note of a debt that stands for several.
pub const ANY_NOTE: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub struct Debt {
    pub producer: u32,
    /// Empty if it is on no registers.
    pub span: Span,
    /// An opcode, or a second register.
    pub note: u16,
    pub rule: u8,
    /// How many instructions or wait states its rule has counted since.
    pub age: u8,
    pub pace: u8,
}

impl Debt {
    pub const fn new(rule: u8, span: Span, producer: u32) -> Self {
        Self { producer, span, note: 0, rule, age: 0, pace: 0 }
    }

    /// Whether whatever pays it pays `other` too.
    #[inline]
    fn covers(&self, other: &Self) -> bool {
        self.rule == other.rule
            && self.span.covers(other.span)
            && self.age <= other.age
            && (self.note == ANY_NOTE || (self.note, self.pace) == (other.note, other.pace))
    }
}

/// The oldest come first, and none covers another.
#[derive(Clone)]
pub struct Debts<const ROOM: usize>(pub heapless::Vec<Debt, ROOM>);

/// With more room than rules, a full list has two debts of one rule.
pub type Few = Debts<{ MOST_RULES + 8 }>;

impl<const ROOM: usize> Debts<ROOM> {
    pub const fn new() -> Self {
        Self(heapless::Vec::new())
    }

    /// Tells whether it was not covered yet.
    #[inline]
    pub fn add(&mut self, debt: Debt) -> bool {
        let mut covers_any = false;
        for known in self.0.iter().filter(|known| known.rule == debt.rule) {
            if known.covers(&debt) {
                return false;
            }
            covers_any |= debt.covers(known);
        }
        if covers_any {
            self.retain(|known| !debt.covers(known));
        } else if self.0.is_full() {
            self.merge_two();
        }
        self.0.push(debt).ok();
        true
    }

    /// Puts it in place of the one of its rule, which is on no registers.
    #[inline]
    pub fn renew(&mut self, debt: Debt) {
        match self.0.iter_mut().find(|known| known.rule == debt.rule) {
            Some(known) => *known = debt,
            None => _ = self.add(debt),
        }
    }

    /// Adds it as one with those of its rule that it touches.
    pub fn extend(&mut self, debt: Debt) {
        let Span { start, end } = debt.span;
        let own = self.0.iter().filter(|known| known.rule == debt.rule).map(|known| known.span);
        let span = own.filter(|it| it.start <= end && start <= it.end).fold(debt.span, Span::or);
        self.add(Debt { span, ..debt });
    }

    /// `heapless` has this too, with a guard against panics that costs as much again.
    #[inline]
    pub fn retain(&mut self, mut lasts: impl FnMut(&mut Debt) -> bool) {
        let mut kept = 0;
        for index in 0..self.0.len() {
            let Some(debt) = self.0.get_mut(index) else { break };
            if lasts(debt) {
                if kept != index {
                    let debt = *debt;
                    self.0.get_mut(kept).into_iter().for_each(|place| *place = debt);
                }
                kept += 1;
            }
        }
        self.0.truncate(kept);
    }

    pub fn add_all<const OTHER: usize>(&mut self, other: &Debts<OTHER>) -> bool {
        other.0.iter().fold(false, |is_new, &debt| self.add(debt) | is_new)
    }

    /// Makes one debt of the two of a rule whose registers are nearest, among neighbours in age.
    #[cold]
    fn merge_two(&mut self) {
        let (mut latest, mut best) =
            ([None::<(usize, Debt)>; MOST_RULES], None::<(u16, [usize; 2], Debt)>);
        for (index, debt) in self.0.iter().enumerate() {
            let earlier =
                latest.get_mut(usize::from(debt.rule)).and_then(|it| it.replace((index, *debt)));
            let Some((earlier, other)) = earlier else { continue };
            let span = debt.span.or(other.span);
            let gap = debt
                .span
                .start
                .max(other.span.start)
                .saturating_sub(debt.span.end.min(other.span.end));
            let (age, pace) = (debt.age.min(other.age), debt.pace.max(other.pace));
            if best.is_none_or(|(least, ..)| gap < least) {
                best = Some((
                    gap,
                    [earlier, index],
                    Debt { span, age, pace, note: ANY_NOTE, ..*debt },
                ));
            }
        }
        let Some((_, [earlier, later], merged)) = best else { return };
        self.0.get_mut(later).into_iter().for_each(|debt| *debt = merged);
        let mut indices = 0..usize::MAX;
        self.retain(|_| indices.next() != Some(earlier));
    }
}
