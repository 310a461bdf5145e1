//! The shape of the SASS tables.
//!
//! An architecture is a few arrays of 16-bit words, in which equal records are stored once. The types
//! here are views of such records.

#[cfg(feature = "fast")]
pub mod fast;
mod field;
mod slot;

pub use field::{Field, Run, Table, Word, entry};
pub use slot::{Flag, Kind, Slot, ZeroBase, style};

use crate::names::NameTable;

/// Little-endian 16-bit words. They are written as byte strings, which compile at once.
pub type Words = &'static [[u8; 2]];

/// One SASS architecture.
pub struct Isa {
    /// What a uniform register's field holds for `URZ`.
    pub uniform_zero: u8,
    /// The forms, by the value of their opcode field and then of their variant field.
    pub rows: &'static [[[u8; 2]; 4]],
    /// For each value of the opcode field, its first row.
    pub first_rows: Words,
    /// The indices of the rows, by opcode number.
    pub rows_by_opcode: Words,
    /// Heads, slots, tables and lists.
    pub records: Words,
    /// Split fields, phrases and widths.
    pub atoms: Words,
    /// Sets of an instruction's bits: the third part of a [`Word`], and an index in `mask_rests`.
    pub masks: &'static [[u8; 6]],
    /// The other three parts.
    pub mask_rests: &'static [[[u8; 4]; 3]],
    /// The rules of the control bits.
    pub controls: &'static [Control],
    /// For each modifier that stands for a whole field: its number, its opcode, and the field.
    pub wholes: &'static [[u16; 3]],
    /// For each row whose default bits were others in version 1 of the exact listing: its index, and a mask.
    pub corrections: &'static [[u16; 2]],
    /// By opcode: that, a mask and its value, and four numbers of four bits: see [`Row::effect`].
    pub effects: &'static [[u16; 4]],
    /// For each opcode, the cycles until its results are there, plus 128 if it needs barriers.
    pub latencies: &'static [u8],
    /// For each register file, the cycles that any result in it takes.
    pub file_latencies: [u8; 4],
}

/// The inverse of [`MODES`]: by a space, and below it a bit for each term.
pub static MODE_OF: [Option<u8>; 72] = {
    let (mut all, mut mode) = ([None; _], 0);
    while mode < MODES.len() {
        let (space, [bank, base, uniform]) = MODES[mode];
        all[(space << 3 | (bank as u8) << 2 | (base as u8) << 1 | uniform as u8) as usize] =
            Some(mode as u8);
        mode += 1;
    }
    all
};

/// The control bits that a form allows. Each set has a bit for each value of its field.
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

#[inline]
fn word_at(words: Words, index: usize) -> u16 {
    words.get(index).map_or(0, |word| u16::from_le_bytes(*word))
}

/// The list that starts at `index` with its length.
#[inline]
fn list_at(words: Words, index: u16) -> List {
    let rest = words.get(usize::from(index)..).and_then(<[_]>::split_first);
    let items = rest.and_then(|(count, rest)| rest.get(..u16::from_le_bytes(*count).into()));
    List(items.unwrap_or(&[]))
}

/// Some 16-bit words.
#[derive(Clone, Copy)]
pub struct List(Words);

impl List {
    /// How many there are.
    #[inline]
    pub fn size(self) -> usize {
        self.0.len()
    }

    /// The word at `index`.
    #[inline]
    pub fn at(self, index: usize) -> Option<u16> {
        self.0.get(index).map(|word| u16::from_le_bytes(*word))
    }

    /// All of them.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = u16> + Clone {
        self.0.iter().map(|word| u16::from_le_bytes(*word))
    }
}

impl Isa {
    /// The form with this index.
    #[inline]
    pub fn row(&'static self, index: usize) -> Option<Row> {
        Some(Row { isa: self, words: self.rows.get(index)? })
    }

    /// The index of the first row with this value of the opcode field, or else of the next.
    #[inline]
    pub fn first_row(&self, opcode: u32) -> usize {
        word_at(self.first_rows, opcode as usize).into()
    }

    /// The default bits of the row at `index` that differ from those of version 1 of the exact listing.
    pub fn corrected_bits(&self, index: usize) -> Word {
        let found = self.corrections.iter().find(|[row, _]| usize::from(*row) == index);
        found.map_or(Word::ZERO, |&[_, mask]| self.mask(mask))
    }

    /// The cycles that any result in the register file with this number takes.
    pub fn file_latency(&self, file: u8) -> u8 {
        FILES.iter().zip(self.file_latencies).find(|(it, _)| **it == file).map_or(0, |it| it.1)
    }

    #[inline]
    fn mask(&self, index: u16) -> Word {
        let Some(&[a, b, c, d, low, high]) = self.masks.get(usize::from(index)) else {
            return Word::ZERO;
        };
        let rest = self.mask_rests.get(usize::from(u16::from_le_bytes([low, high])));
        let [first, second, fourth] = *rest.unwrap_or(&[[0; 4]; 3]);
        let part = u32::from_le_bytes;
        Word([part(first), part(second), part([a, b, c, d]), part(fourth)])
    }
}

/// One form.
#[derive(Clone, Copy)]
pub struct Row {
    /// Its architecture.
    pub isa: &'static Isa,
    words: &'static [[u8; 2]; 4],
}

/// A suffix that nvdisasm puts first when the operands have certain values.
pub struct Alias {
    /// The suffix's number, or 0 for none.
    pub modifier: u16,
    isa: &'static Isa,
    /// A mask, its value, and bits of which exactly one must be set if there are any.
    masks: [u16; 3],
}

impl Alias {
    /// Whether it applies to `word`.
    pub fn matches(&self, word: &Word) -> bool {
        let [mask, value, one_of] = self.masks;
        let ones =
            word.and(self.isa.mask(one_of)).0.iter().map(|part| part.count_ones()).sum::<u32>();
        word.and(self.isa.mask(mask)) == self.isa.mask(value) && (one_of == 0 || ones == 1)
    }
}

/// The words of a head: what most variants of an instruction share.
enum Head {
    FixedMask,
    FixedValue,
    ModifierMask,
    Modifiers,
    Details,
}

/// The words of a head's details, which are the same for many instructions.
enum Detail {
    /// The tables that lack some values.
    Partial,
    Exceptions,
    Aliases,
    Defaults,
    Roles,
}

/// What a form's operands are to it.
#[derive(Clone, Copy)]
pub struct Roles(u16);

impl Roles {
    /// How many of the first it writes.
    #[inline]
    pub fn results(self) -> usize {
        usize::from(self.0 & 15)
    }

    /// Whether one is a branch target.
    #[inline]
    pub fn has_target(self) -> bool {
        self.0 & 1 << 4 != 0
    }

    /// Whether one can have an [`effect`](Row::effect).
    #[inline]
    pub fn has_effects(self) -> bool {
        self.0 & 1 << 5 != 0
    }

    /// If so, the one at `index` is a single register or has none, and has no [`effect`](Row::effect). Only the fast
    /// build knows any.
    #[inline]
    pub fn is_plain(self, index: usize) -> bool {
        u32::from(self.0 >> 6).wrapping_shr(index as u32) & 1 == 0
    }

    /// Whether each is.
    #[inline]
    pub fn are_all_plain(self) -> bool {
        self.0 >> 6 == 0
    }
}

impl Row {
    #[inline]
    fn head(self, word: Head) -> u16 {
        word_at(self.isa.records, usize::from(u16::from_le_bytes(self.words[2])) + word as usize)
    }

    #[inline]
    fn detail(self, word: Detail) -> u16 {
        word_at(self.isa.records, usize::from(self.head(Head::Details)) + word as usize)
    }

    #[inline]
    fn list(self, at: u16) -> List {
        list_at(self.isa.records, at)
    }

    /// The values of its opcode and variant fields, as `variant << 9 | opcode`.
    #[inline]
    pub fn code(self) -> u32 {
        u32::from(u16::from_le_bytes(self.words[0])) & 0x1fff
    }

    /// The number of its guard's register file, if it has a guard.
    #[inline]
    pub fn guard(self) -> Option<u8> {
        let [_, high] = self.words[0];
        FILES.get(usize::from(high >> 5)).copied()
    }

    /// Its opcode's number.
    #[inline]
    pub fn opcode(self) -> u16 {
        crate::SASS_BASE + (u16::from_le_bytes(self.words[1]) & 0x1ff)
    }

    /// The [`traits`] of its opcode.
    #[inline]
    pub fn traits(self) -> u32 {
        TRAITS.get(usize::from(self.opcode() - crate::SASS_BASE)).map_or(0, |&it| it.into())
    }

    /// What `word` does to the operand with this index, or for `None` to memory, if the spec says: the
    /// access or the operation, the space, and the other end of a copy. Each counts from 1.
    pub fn effect(self, operand: Option<usize>, word: &Word) -> Option<[u8; 3]> {
        let subject = operand.map_or(0, |index| index.wrapping_add(1));
        let first = self.isa.effects.partition_point(|it| it[0] < self.opcode());
        let mut own = self.isa.effects.iter().skip(first).take_while(|it| it[0] == self.opcode());
        let &[.., numbers] = own.find(|&&[_, mask, value, numbers]| {
            usize::from(numbers >> 12) == subject
                && word.and(self.isa.mask(mask)) == self.isa.mask(value)
        })?;
        Some([0, 4, 8].map(|shift| (numbers >> shift & 15) as u8))
    }

    /// The cycles until its results are there, and whether it needs barriers on this architecture.
    pub fn latency(self) -> (u8, bool) {
        let byte = self.isa.latencies.get(usize::from(self.opcode() - crate::SASS_BASE));
        byte.map_or((0, false), |byte| (byte & 0x7f, byte & 0x80 != 0))
    }

    /// The control bits that it allows.
    #[inline]
    pub fn control(self) -> Option<&'static Control> {
        self.isa.controls.get(usize::from(u16::from_le_bytes(self.words[1]) >> 9))
    }

    /// Its operands, in the order of the text.
    #[inline]
    pub fn slots(self) -> impl Iterator<Item = Slot> + Clone {
        self.slot_list().items().map(move |at| Slot::new(self.isa, at))
    }

    /// The operand at `index`.
    #[inline]
    pub fn slot(self, index: usize) -> Option<Slot> {
        Some(Slot::new(self.isa, self.slot_list().at(index)?))
    }

    /// How many operands it has.
    #[inline]
    pub fn slot_count(self) -> usize {
        self.slot_list().size()
    }

    #[inline]
    fn slot_list(self) -> List {
        self.list(u16::from_le_bytes(self.words[3]))
    }

    /// What its operands are to it.
    #[inline]
    pub fn roles(self) -> Roles {
        Roles(self.detail(Detail::Roles))
    }

    /// The bits that nvdisasm accepts and does not print: those that nothing else owns. Storing them would
    /// take a seventh of the tables.
    pub fn ignored(self) -> Word {
        let mut owned = common::CODE_AND_CONTROL.or(self.fixed().0).or(self.modifier_mask());
        if self.guard().is_some() {
            owned = owned.or(common::WHOLE_GUARD);
        }
        self.slots().for_each(|slot| slot.mark(&mut owned));
        Word([u32::MAX; 4]).without(owned)
    }

    /// Those of them that NVIDIA's compiler sets.
    #[inline]
    pub fn defaults(self) -> Word {
        self.isa.mask(self.detail(Detail::Defaults))
    }

    /// The bits that are fixed beside the opcode and the variant, and their values.
    #[inline]
    pub fn fixed(self) -> (Word, Word) {
        (self.isa.mask(self.head(Head::FixedMask)), self.isa.mask(self.head(Head::FixedValue)))
    }

    /// The bits of its modifiers.
    #[inline]
    pub fn modifier_mask(self) -> Word {
        self.isa.mask(self.head(Head::ModifierMask))
    }

    /// The tables of its modifiers, in the order of the text.
    #[inline]
    pub fn modifiers(self) -> impl Iterator<Item = Table> + Clone {
        self.list(self.head(Head::Modifiers)).items().map(move |at| Table::new(self.isa, at))
    }

    /// The one at `index`.
    #[inline]
    pub fn modifier(self, index: usize) -> Option<Table> {
        Some(Table::new(self.isa, self.list(self.head(Head::Modifiers)).at(index)?))
    }

    /// Its aliases. The first that matches applies.
    #[inline]
    pub fn aliases(self) -> impl Iterator<Item = Alias> {
        self.list(self.detail(Detail::Aliases)).0.as_chunks::<4>().0.iter().map(move |words| {
            let [modifier, masks @ ..] = words.map(u16::from_le_bytes);
            Alias { modifier, isa: self.isa, masks }
        })
    }

    /// Whether `word`, which has its opcode and variant, is of this form.
    #[inline]
    pub fn matches(self, word: &Word) -> bool {
        let ((mask, value), partial) = (self.fixed(), self.list(self.detail(Detail::Partial)));
        let has = |at| Table::new(self.isa, at).get(word) != entry::ILLEGAL;
        word.and(mask) == value && partial.items().all(has) && !self.excepts(word)
    }

    /// Whether it leaves `word` to another form, or to none, for the values of its operands.
    #[inline]
    pub fn excepts(self, word: &Word) -> bool {
        self.list(self.detail(Detail::Exceptions)).0.as_chunks::<2>().0.iter().any(|words| {
            let [mask, value] = words.map(u16::from_le_bytes);
            word.and(self.isa.mask(mask)) == self.isa.mask(value)
        })
    }
}

/// Names in both directions.
pub struct Vocabulary {
    table: NameTable,
    /// The number of the first.
    first: u16,
    /// Only names, by number.
    spellings: NameTable,
}

impl Vocabulary {
    #[inline]
    fn index(&self, number: u16) -> Option<u16> {
        Some(number.wrapping_sub(self.first))
            .filter(|&index| usize::from(index) < self.spellings.names.len())
    }

    /// The name with this number.
    pub fn name(&self, number: u16) -> Option<&'static str> {
        self.index(number).map(|index| self.spellings.text(index))
    }

    /// The same with whatever follows it in the pool, and its length.
    #[inline]
    pub fn padded(&self, number: u16) -> Option<(&'static [u8; 48], usize)> {
        self.index(number).map(|index| self.spellings.padded(index))
    }

    /// The number of `name`. Letter case matters only where it tells two names apart.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u16> {
        let found = self.table.find(name)?;
        let later = (found..u16::MAX).map_while(|number| Some((number, self.name(number)?)));
        let mut exact = later.filter(|(_, known)| known.as_bytes() == name);
        Some(exact.next().map_or(found, |(number, _)| number))
    }
}

include!(concat!(env!("OUT_DIR"), "/sass.rs"));
