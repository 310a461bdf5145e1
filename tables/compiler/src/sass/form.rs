//! A form, as the spec states it and the probe learns it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Field, Pattern, Table};

/// Defines an enum whose variants the spec spells as words.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs)]
        pub enum $name { $($(#[$each])* $variant,)* }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its spelling.
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            /// The variant that is spelled so.
            pub fn parse(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.word() == word)
            }
        }
    };
}

words! {
    /// A register file.
    File { R "R", UR "UR", P "P", UP "UP", }
}

words! {
    /// What stands before the square brackets of an operand.
    Space {
        Memory "mem",
        Constant "c",
        Bindless "cx",
        Attribute "a",
        Descriptor "desc",
        /// A descriptor that nvdisasm does not print.
        Hidden "hidden",
        Matrix "gdesc",
        Instruction "idesc",
        Tensor "tmem",
    }
}

words! {
    /// The type of a float immediate.
    Format { F16 "f16", BF16 "bf16", F32 "f32", F64 "f64", }
}

words! {
    /// One number of an operand.
    Part {
        /// The register's number, the immediate, or the offset of an address.
        Value "value",
        /// The first of two brackets: a bank, or a uniform register.
        Bank "bank",
        Base "base",
        Uniform "uniform",
        Neg "neg",
        Abs "abs",
        Not "not",
        Reuse "reuse",
    }
}

words! {
    /// How an address prints when its first register is `RZ` or `URZ`.
    ZeroBase {
        Kept "kept",
        /// It is left out if it has no suffix and something else is printed.
        Dropped "dropped",
        /// No suffix prints. It is left out if something else is printed, and a lone offset has no sign.
        Absolute "absolute",
        /// The same, also for an offset of 0.
        Number "number",
    }
}

impl Part {
    /// Whether it is one bit that adorns the operand.
    pub fn is_flag(self) -> bool {
        self >= Self::Neg
    }
}

/// What an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Register(File),
    Integer,
    /// An offset from the end of the instruction, which prints as an address.
    Branch,
    Float(Format),
    Keyword,
    Address(Space),
}

impl Kind {
    /// Its spelling.
    pub fn word(self) -> &'static str {
        match self {
            Self::Register(file) => file.word(),
            Self::Integer => "unsigned",
            Self::Branch => "branch",
            Self::Float(format) => format.word(),
            Self::Keyword => "keyword",
            Self::Address(space) => space.word(),
        }
    }

    /// The kind that is spelled so.
    pub fn parse(word: &str) -> Option<Self> {
        let plain = [Self::Integer, Self::Branch, Self::Keyword];
        (plain.into_iter().find(|kind| kind.word() == word))
            .or(File::parse(word).map(Self::Register))
            .or(Format::parse(word).map(Self::Float))
            .or(Space::parse(word).map(Self::Address))
    }

    /// The register file of one of its parts, if that is a register.
    pub fn file(self, part: Part) -> Option<File> {
        match (self, part) {
            (Self::Register(file), Part::Value) => Some(file),
            (Self::Address(_), Part::Base) => Some(File::R),
            (Self::Address(Space::Constant), Part::Bank) => None,
            (Self::Address(_), Part::Bank | Part::Uniform) => Some(File::UR),
            _ => None,
        }
    }
}

/// The value for which text leaves an operand out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Omit {
    /// The immediate. A register is left out when it is `RZ`, `PT` or the like.
    pub value: u8,
    /// Whether it is then inverted: `!PT`.
    pub not: bool,
    /// The operand before it must have its own such value as well.
    pub with_previous: bool,
    /// So must the one after it.
    pub with_next: bool,
}

/// How many registers an operand covers, by the value of some bits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Width {
    /// The bits, of which there are none if it is always the same.
    pub bits: super::Bits,
    /// The count for each of their values.
    pub counts: Vec<u8>,
}

/// One operand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    /// What it is.
    pub kind: Kind,
    /// Its numbers.
    pub parts: BTreeMap<Part, Field>,
    /// The spellings of a keyword, or the suffixes of anything else.
    pub names: Option<Rc<Table>>,
    /// When text leaves it out.
    pub omit: Option<Omit>,
    /// How an address prints without a register.
    pub zero_base: ZeroBase,
    /// Whether a space stands between its two brackets.
    pub spaced: bool,
    /// Whether no comma stands before it.
    pub joined: bool,
    /// How many registers each of its register parts covers, where that is not one.
    pub widths: BTreeMap<Part, Width>,
}

impl Slot {
    /// One without any parts.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            parts: BTreeMap::new(),
            names: None,
            omit: None,
            zero_base: ZeroBase::Kept,
            spaced: false,
            joined: false,
            widths: BTreeMap::new(),
        }
    }

    /// The bits that it reads.
    pub fn mask(&self) -> u128 {
        let names = self.names.as_ref().map_or(0, |names| names.bits.mask());
        self.parts.values().fold(names, |mask, field| mask | field.bits.mask())
    }
}

/// A suffix that nvdisasm puts first when the operands have certain values: `IMAD.MOV`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Alias {
    /// The suffix. An empty one keeps the later aliases from applying.
    pub suffix: String,
    /// The words that have it.
    pub pattern: Pattern,
    /// If there are any, exactly one of these bits must be set as well.
    pub one_of: u128,
}

impl Alias {
    /// Whether it applies to `word`.
    pub fn matches(&self, word: u128) -> bool {
        self.pattern.matches(word) && (self.one_of == 0 || (word & self.one_of).is_power_of_two())
    }
}

/// The control bits that a form allows. Each set has a bit for each value of its field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Control {
    pub stalls: u16,
    pub stalls_with_yield: u16,
    pub reuse: u16,
    pub reuse_with_yield: u16,
    pub write_barrier: bool,
    pub read_barrier: bool,
    pub wait: bool,
}

/// One way to encode one opcode.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form {
    /// The opcode's name.
    pub mnemonic: String,
    /// What all its words have in common, the opcode and the variant included.
    pub fixed: Pattern,
    /// The file of its guard, if it has one.
    pub guard: Option<File>,
    /// The suffixes of the mnemonic, in the order of the text.
    pub modifiers: Vec<Rc<Table>>,
    /// The operands, in the order of the text.
    pub slots: Vec<Rc<Slot>>,
    /// How many of the first operands it writes.
    pub results: usize,
    /// The words that it leaves to other forms, or to none.
    pub exceptions: Vec<Pattern>,
    /// The first that matches applies.
    pub aliases: Vec<Alias>,
    /// The control bits that it allows.
    pub control: Control,
}

impl Form {
    /// The tables of its modifiers and operands.
    pub fn tables(&self) -> impl Iterator<Item = &Rc<Table>> {
        self.modifiers.iter().chain(self.slots.iter().filter_map(|slot| slot.names.as_ref()))
    }

    /// Whether `word` is of this form.
    pub fn matches(&self, word: u128) -> bool {
        self.fixed.matches(word)
            && self.tables().all(|table| table.get(word).is_some())
            && !self.exceptions.iter().any(|exception| exception.matches(word))
    }

    /// The bits that are fixed, or that a modifier or an operand reads.
    pub fn owned(&self) -> u128 {
        let modifiers = self.modifiers.iter().map(|table| table.bits.mask());
        let slots = self.slots.iter().map(|slot| slot.mask());
        modifiers.chain(slots).fold(self.fixed.mask, |owned, mask| owned | mask)
    }

    /// Some words that are of both forms, if there are any.
    pub fn overlap(&self, other: &Self) -> Option<Pattern> {
        let start = self.fixed.and(other.fixed)?;
        let exceptions = [&self.exceptions[..], &other.exceptions].concat();
        let tables = self.tables().chain(other.tables()).filter(|table| !table.is_total());
        let mut tables: Vec<&Table> = tables.map(Rc::as_ref).collect();
        // Tables that share no bit are searched apart, since one dead end must not undo the others.
        let mut found = start;
        while let Some(first) = tables.pop() {
            let (mut linked, mut mask) = (vec![first], first.bits.mask());
            loop {
                let excepted = exceptions.iter().filter(|exception| exception.mask & mask != 0);
                let reach = excepted.fold(mask, |reach, exception| reach | exception.mask);
                let Some(at) = tables.iter().position(|table| table.bits.mask() & reach != 0)
                else {
                    break;
                };
                mask |= tables[at].bits.mask();
                linked.push(tables.swap_remove(at));
            }
            found = satisfy(found, &linked, &exceptions)?;
        }
        escape(found, &exceptions)
    }
}

/// Narrows `start` to a value of each table, such that the exceptions can still be avoided.
fn satisfy(start: Pattern, tables: &[&Table], exceptions: &[Pattern]) -> Option<Pattern> {
    let Some((table, rest)) = tables.split_first() else {
        return escape(start, exceptions).map(|_| start);
    };
    table.choices().find_map(|(choice, _)| satisfy(start.and(choice)?, rest, exceptions))
}

/// Narrows `start` to words that match no exception.
fn escape(start: Pattern, exceptions: &[Pattern]) -> Option<Pattern> {
    let Some((exception, rest)) = exceptions.split_first() else { return Some(start) };
    if start.and(*exception).is_none() {
        return escape(start, rest);
    }
    super::Bits::of(exception.mask & !start.mask)
        .0
        .into_iter()
        .find_map(|bit| escape(start.and(Pattern::new(1 << bit, !exception.value))?, rest))
}
