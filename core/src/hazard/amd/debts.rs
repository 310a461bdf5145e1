//! What earlier instructions have left to wait for, in a fixed room.

use gpuisa_tables::amd::hazard::{MOST_RULES, Span};

use crate::hazard::list;

/// The place of an instruction that is not in the code.
pub const ELSEWHERE: u32 = u32::MAX;
/// The rule of a debt that is about to go.
const PAID: u8 = u8::MAX;
/// The note of a debt that stands for several.
pub const ANY_NOTE: u16 = u16::MAX;

/// Whether a set of rules has this one.
#[inline]
pub fn has(rules: u64, rule: u8) -> bool {
    rules.wrapping_shr(rule.into()) & 1 != 0
}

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
pub struct Debts<const ROOM: usize> {
    list: heapless::Vec<Debt, ROOM>,
    /// The set of their rules.
    rules: u64,
}

/// With more room than rules, a full list has two debts of one rule.
pub type Few = Debts<{ MOST_RULES + 8 }>;

impl<const ROOM: usize> Debts<ROOM> {
    pub const fn new() -> Self {
        Self { list: heapless::Vec::new(), rules: 0 }
    }

    /// All of them, unless none is of one of these rules.
    #[inline]
    pub fn near(&self, rules: u64) -> &[Debt] {
        if self.rules & rules == 0 { &[] } else { &self.list }
    }

    #[inline]
    fn of(&self, rule: u8) -> impl Iterator<Item = &Debt> {
        self.near(1u64.wrapping_shl(rule.into())).iter().filter(move |known| known.rule == rule)
    }

    /// Room for a [copy](Self::copy_from). The optimiser fills all of a constant one with zeros.
    #[inline]
    pub fn room(&self) -> Self {
        Self { list: heapless::Vec::new(), ..*self }
    }

    /// Unlike a move, it copies no more than the room that is in use.
    pub fn copy_from(&mut self, other: &Self) {
        self.list.clear();
        self.list.extend_from_slice(&other.list).ok();
        self.rules = other.rules;
    }

    /// Tells whether it was not covered yet.
    #[inline]
    pub fn add(&mut self, debt: Debt) -> bool {
        let mut covers_any = false;
        for known in self.of(debt.rule) {
            if known.covers(&debt) {
                return false;
            }
            covers_any |= debt.covers(known);
        }
        if covers_any {
            self.retain(1u64.wrapping_shl(debt.rule.into()), |known| !debt.covers(known));
        } else if self.list.is_full() {
            self.merge_two();
        }
        self.list.push(debt).ok();
        self.rules |= 1u64.wrapping_shl(debt.rule.into());
        true
    }

    /// Puts it in place of those of its rule, which is on no registers.
    #[inline]
    pub fn renew(&mut self, debt: Debt) {
        if has(self.rules, debt.rule) {
            self.list
                .iter_mut()
                .filter(|known| known.rule == debt.rule)
                .for_each(|known| *known = debt);
        } else {
            self.add(debt);
        }
    }

    /// Adds it as one with those of its rule that it touches.
    pub fn extend(&mut self, debt: Debt) {
        let Span { start, end } = debt.span;
        let own = self.of(debt.rule).map(|known| known.span);
        let span = own.filter(|it| it.start <= end && start <= it.end).fold(debt.span, Span::or);
        self.add(Debt { span, ..debt });
    }

    /// Keeps those that last. It asks only about the debts of these rules.
    #[inline]
    pub fn retain(&mut self, rules: u64, mut lasts: impl FnMut(&mut Debt) -> bool) {
        if self.rules & rules == 0 {
            return;
        }
        let mut is_any_paid = false;
        for debt in self.list.iter_mut().filter(|debt| has(rules, debt.rule)) {
            let is_paid = !lasts(debt);
            debt.rule = if is_paid { PAID } else { debt.rule };
            is_any_paid |= is_paid;
        }
        if is_any_paid {
            self.drop_paid();
        }
    }

    fn drop_paid(&mut self) {
        let mut rules = 0;
        list::retain(&mut self.list, |debt| {
            rules |= u64::from(debt.rule != PAID).wrapping_shl(debt.rule.into());
            debt.rule != PAID
        });
        self.rules = rules;
    }

    #[inline]
    pub fn add_all<const OTHER: usize>(&mut self, other: &Debts<OTHER>) -> bool {
        other.list.iter().fold(false, |is_new, &debt| self.add(debt) | is_new)
    }

    /// Makes one debt of the two of a rule whose registers are nearest, among neighbours in age.
    #[cold]
    fn merge_two(&mut self) {
        let (mut latest, mut best) =
            ([None::<(usize, Debt)>; MOST_RULES], None::<(u16, [usize; 2], Debt)>);
        for (index, debt) in self.list.iter().enumerate() {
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
        self.list.get_mut(later).into_iter().for_each(|debt| *debt = merged);
        self.list.get_mut(earlier).into_iter().for_each(|debt| debt.rule = PAID);
        self.drop_paid();
    }
}
