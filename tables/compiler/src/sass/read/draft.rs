//! A form while the words of its line are read, and how it is finished.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::super::{Bits, Field, File, Form, Kind, Part, Pattern, Slot, Space, Table, Width};
use super::scope::Statement;
use crate::source::Line;

/// One way to read a line so far.
#[derive(Clone)]
pub struct Draft<'a> {
    pub opcode: Option<u128>,
    /// A bit for each value that the variant field may still have.
    pub variants: u16,
    pub fixed: Pattern,
    pub exceptions: Vec<Pattern>,
    /// Fields, with an entry for each value that they may still have.
    pub limits: Vec<Rc<Table>>,
    pub guard: Option<File>,
    pub control: Option<Statement<'a>>,
    pub modifiers: Vec<Rc<Table>>,
    pub operands: Vec<Rc<Operand>>,
    pub results: usize,
    /// The alternatives that it has taken. A name that comes twice takes the same one.
    pub taken: Vec<&'a Line>,
}

/// An operand, with the flags that it could have.
#[derive(Clone)]
pub struct Operand {
    pub slot: Slot,
    /// Where each flag is, if the form asks for it.
    pub offers: BTreeMap<Part, Field>,
    /// An immediate takes no suffix unless it says so.
    pub takes_suffix: bool,
}

impl Operand {
    pub fn new(kind: Kind) -> Self {
        Self { slot: Slot::new(kind), offers: BTreeMap::new(), takes_suffix: !is_immediate(kind) }
    }
}

pub fn is_immediate(kind: Kind) -> bool {
    matches!(kind, Kind::Integer | Kind::Branch | Kind::Float(_))
}

impl Default for Draft<'_> {
    fn default() -> Self {
        Self {
            opcode: None,
            variants: u16::MAX,
            fixed: Pattern::default(),
            exceptions: Vec::new(),
            limits: Vec::new(),
            guard: Some(File::P),
            control: None,
            modifiers: Vec::new(),
            operands: Vec::new(),
            results: 0,
            taken: Vec::new(),
        }
    }
}

impl Draft<'_> {
    /// The values that the variant field may have.
    pub fn each_variant(&self) -> impl Iterator<Item = u128> + use<> {
        Bits::of(self.variants.into()).0.into_iter().map(u128::from)
    }

    /// Keeps the words whose field has a value that `limit` allows, if there are any.
    pub fn limit(mut self, limit: Table) -> Option<Self> {
        let (common, count) = agreement(&limit, self.fixed)?;
        self.fixed = self.fixed.and(common)?;
        let is_all = count == 1 << (limit.bits.mask() & !self.fixed.mask).count_ones();
        self.limits.extend((!is_all).then(|| Rc::new(limit)));
        Some(self)
    }

    /// The form, without its code and control bits, unless no word is left for it.
    pub fn form(&self, mnemonic: &str, has_reuse: bool) -> Option<Form> {
        let mut fixed = self.fixed;
        let mut modifiers = Vec::new();
        for table in &self.modifiers {
            modifiers.extend(self.narrow(table, &mut fixed)?);
        }
        let mut slots = Vec::new();
        for (index, operand) in self.operands.iter().enumerate() {
            let mut slot = operand.slot.clone();
            if let Some(table) = &operand.slot.names {
                slot.names = self.narrow(table, &mut fixed)?;
            }
            let reuse = operand.offers.get(&Part::Reuse);
            let reuse = reuse.filter(|_| has_reuse && index >= self.results);
            slot.parts.extend(reuse.map(|field| (Part::Reuse, field.clone())));
            // nvdisasm parts the brackets of a constant that can have a suffix.
            let is_constant = matches!(slot.kind, Kind::Address(Space::Constant | Space::Bindless));
            slot.spaced = is_constant && operand.slot.names.is_some();
            slots.extend((slot.kind != Kind::Keyword || slot.names.is_some()).then_some(slot));
        }
        for slot in &mut slots {
            slot.widths.values_mut().for_each(|width| *width = narrow_width(width, fixed));
            slot.widths.retain(|_, width| width.counts != [1]);
        }
        let possible = self.exceptions.iter().filter(|it| it.and(fixed).is_some());
        let exceptions = possible.map(|it| Pattern::new(it.mask & !fixed.mask, it.value));
        let exceptions = Vec::from_iter(exceptions);
        exceptions.iter().all(|it| it.mask != 0).then(|| Form {
            mnemonic: mnemonic.into(),
            fixed,
            guard: self.guard,
            modifiers,
            slots: slots.into_iter().map(Rc::new).collect(),
            results: self.results,
            exceptions,
            aliases: Vec::new(),
            control: Default::default(),
        })
    }

    /// `table` with only the values that are left. The bits in which they agree move to `fixed`. Gives
    /// `None` if no value is left, and no table if it would print nothing.
    fn narrow(&self, table: &Rc<Table>, fixed: &mut Pattern) -> Option<Option<Rc<Table>>> {
        let mut table = table.clone();
        let mask = table.bits.mask();
        for limit in self.limits.iter().filter(|it| it.bits.mask() & !mask == 0) {
            let Table { bits, entries } = Rc::make_mut(&mut table);
            for (value, entry) in (0..).zip(entries) {
                entry.take_if(|_| limit.get(bits.place(value)).is_none());
            }
        }
        *fixed = fixed.and(agreement(&table, *fixed)?.0)?;
        if table.bits.mask() & fixed.mask != 0 {
            let (bits, words) = without(&table.bits, *fixed);
            let entries = words.map(|word| table.get(word).map(str::to_owned)).collect();
            table = Rc::new(Table { bits, entries });
        }
        Some(Some(table).filter(|it| it.bits.width() > 0 || it.get(0) != Some("")))
    }
}

/// The bits in which the values of `table` that go with `fixed` agree, and how many those are.
fn agreement(table: &Table, fixed: Pattern) -> Option<(Pattern, usize)> {
    let left = table.choices().filter(|(choice, _)| choice.and(fixed).is_some());
    left.map(|(choice, _)| (choice, 1)).reduce(|(all, count), (choice, _)| {
        (Pattern::new(all.mask & !(all.value ^ choice.value), all.value), count + 1)
    })
}

/// Those of `bits` that are not fixed, and a word for each of their values.
fn without(bits: &Bits, fixed: Pattern) -> (Bits, impl Iterator<Item = u128> + use<>) {
    let free = Bits(bits.0.iter().copied().filter(|bit| fixed.mask >> bit & 1 == 0).collect());
    (free.clone(), (0..1 << free.width()).map(move |value| fixed.apply(free.place(value))))
}

/// `width` on only those bits that are not fixed, and that change it.
fn narrow_width(width: &Width, mut fixed: Pattern) -> Width {
    let count = |word| width.counts[width.bits.get(word) as usize];
    for bit in &width.bits.0 {
        let is_idle = |word: u128| count(word) == count(word ^ 1 << bit);
        if fixed.mask >> bit & 1 == 0 && without(&width.bits, fixed).1.all(is_idle) {
            fixed.mask |= 1 << bit;
        }
    }
    let (bits, words) = without(&width.bits, fixed);
    Width { bits, counts: words.map(count).collect() }
}
