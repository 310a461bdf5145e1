// The records of SASS's fast tables, which include this file.

/// A bit that no operand has. A case sets it in one that has no encoding, and it marks a distance that is too far.
pub const REFUSED: u64 = 0x80;
/// The bits of a signature that each argument has.
pub const CLASS_BITS: u32 = 3;
/// The state in which only the compact build can go on.
pub const UNSURE: u16 = 0;
/// The key of the step that ends a list of modifiers. Those of modifiers count on from it.
pub const END: u16 = 0;
/// How many values the variant and the opcode field have between them.
pub const CODES: usize = 1 << 13;
/// How many lists of candidates an architecture has. It is more than there are opcodes.
pub const BUCKETS: usize = 4096;

/// The aim of a form that depends on no address.
pub const NOWHERE: u8 = 0xff;
/// That of one which does so in a way that no distance tells.
pub const ANYWHERE: u8 = 0xfe;

/// The list that has the candidates of an opcode with this signature, and no other opcode's with that.
#[inline]
pub const fn bucket(opcode: u16, signature: u32) -> usize {
    ((signature.wrapping_mul(0x9e37_79b9) >> 20) as usize + opcode as usize) % BUCKETS
}

/// Which forms could take an operand with this tag, or 0 for none. `files` are the numbers of R, UR, P and UP.
pub const fn class(tag: u8, files: [u8; 4]) -> u8 {
    match tag {
        tag::IMMEDIATE | tag::BRANCH | tag::FLOAT32 | tag::OTHER_FLOAT | tag::UNSETTLED => 5,
        tag::KEYWORD | tag::OFF | tag::CONSTANT => 6,
        tag::ADDRESS..tag::REGISTER => 7,
        _ => {
            let mut index = 0;
            while index < files.len() && tag::register(files[index]) != tag {
                index += 1;
            }
            (index as u8 + 1) % 5
        }
    }
}

/// One way to give a form its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Candidate {
    /// A one, and below it the class of each argument in turn.
    pub signature: u32,
    /// The form's index.
    pub row: u16,
    /// That of its plan.
    pub plan: u16,
    /// A bit for each operand that is left out.
    pub omitted: u16,
}

/// How to read and write one form. Each pair of numbers is the start and the end of a run of records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    /// The words of the form have `fixed_value` in these bits, unless they are forbidden.
    pub fixed_mask: u128,
    /// See `fixed_mask`.
    pub fixed_value: u128,
    /// The same with the ignored bits that NVIDIA's compiler sets.
    pub blank: u128,
    /// A bit for each stall that it allows with the yield flag, and 16 higher for each without.
    pub stalls: u32,
    /// The same for the values of the reuse field.
    pub reuses: u32,
    /// The control bits that must neither set a barrier nor wait for one, in the last part of a word.
    pub idle: u32,
    /// The number of its guard's register file.
    pub guard: Option<u8>,
    /// A bit for the register file of its guard, P or UP. Without one, its tables alone cannot build it.
    pub guards: u8,
    /// The index of the operand that is a distance, or [`NOWHERE`] or [`ANYWHERE`].
    pub aim: u8,
    /// The index of the mask of the bits that it ignores.
    pub ignored: u16,
    /// That of the bits of its modifiers.
    pub modifier_mask: u16,
    /// The patterns of its exceptions, and of the values that its modifiers and names lack.
    pub forbidden: [u16; 2],
    /// The index of its layout.
    pub layout: u16,
    /// The alignments of its registers.
    pub alignments: [u16; 2],
    /// The index of the mask of all their low bits.
    pub low_bits: u16,
    /// A bit for each operand that the layout leaves to the compact build.
    pub intricate: u16,
    /// A bit for each that text always shows.
    pub shown: u16,
    /// The state in which its modifiers start.
    pub state: u16,
    /// Its opcode's number.
    pub opcode: u16,
    /// How many operands it has.
    pub operand_count: u8,
    /// Whether text hides the width of an `RZ` in some form of its opcode.
    pub hides_width: bool,
    /// Whether execution goes on behind it, and it has no target.
    pub is_straight: bool,
    /// The parts of what text has before its operands. It has none unless commas part all of those.
    pub phrases: [u16; 2],
    /// Whether some of its words have another name.
    pub has_aliases: bool,
}

/// The words that have `value` in the bits of `mask`. Both are indices of masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Pattern {
    pub mask: u16,
    pub value: u16,
}

/// Where one operand is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    /// What the operand is in a word of zeros.
    pub base: u64,
    /// A bit for each tag that an argument for it could have.
    pub takes: u64,
    /// Its numbers.
    pub moves: List<Move>,
    /// For a long list of keywords in place of moves, the lowest bit of their field.
    pub keyword_place: u8,
    /// The operand for each value of that field.
    pub keywords: List<u64>,
    /// The first value for each keyword's number.
    pub keyword_values: List<u8>,
    /// All else.
    pub cases: List<Case>,
}

/// Bits that an operand has just as the word does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The bits of the operand.
    pub mask: u64,
    /// The lowest of them in the word.
    pub from: u8,
    /// The lowest of them in the operand.
    pub to: u8,
}

/// A value of some bits of the word that changes an operand: a flag, a name, a sign or `URZ`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// The bits of the word.
    pub word_mask: u128,
    /// Their value.
    pub word_value: u128,
    /// The bits of the operand that it flips.
    pub flips: u64,
    /// The bits of the operand that show it.
    pub operand_mask: u64,
    /// Their value.
    pub operand_value: u64,
}

/// In some words, a register's number is a multiple of two or four, or else all ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alignment {
    /// Those words.
    pub when: Pattern,
    /// The index of the mask of the number.
    pub number: u16,
    /// The same for its bits that must be clear.
    pub low_bits: u16,
}

/// What the next modifier does in some state. The steps of all states are interleaved: each stands at the sum
/// of its state and its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// [`END`], or that of the modifier.
    pub key: u16,
    /// The index of the mask that it flips.
    pub flips: u16,
    /// The state behind it.
    pub state: u16,
}

/// A mnemonic, or the names of some fields' values with their dots. The fields are two runs of bits in the last
/// half of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phrase {
    /// The index in `PHRASE_TEXTS` of the text for 0.
    pub first: u16,
    /// Shifting right by these and masking gives the two parts of its value.
    pub shifts: [u8; 2],
    /// See `shifts`.
    pub masks: [u8; 2],
}
