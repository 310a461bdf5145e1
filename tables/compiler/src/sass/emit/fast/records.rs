// The records of SASS's fast tables, which include this file.

/// The bits of a signature that each argument has.
pub const CLASS_BITS: u32 = 3;
/// The state in which only the compact build can go on.
pub const UNSURE: u16 = 0;

/// Which forms could take an operand with this tag, or 0 for none. `files` are the numbers of R, UR, P and UP.
pub const fn class(tag: u8, files: [u8; 4]) -> u8 {
    match tag {
        tag::IMMEDIATE | tag::BRANCH | tag::FLOAT32 | tag::OTHER_FLOAT | tag::UNSETTLED => 5,
        tag::KEYWORD | tag::OFF => 6,
        tag::CONSTANT | tag::ADDRESS..tag::REGISTER => 7,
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
pub struct Candidate {
    /// A one, and below it the class of each argument in turn.
    pub signature: u32,
    /// The form's index.
    pub row: u16,
    /// A bit for each operand that is left out.
    pub omitted: u16,
}

/// How to read and write one form. Each pair of numbers is the start and the end of a run of records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    /// The words of the form have these bits, unless they are forbidden.
    pub fixed: Pattern,
    /// The ignored bits that NVIDIA's compiler sets.
    pub defaults: u16,
    /// The bits that it ignores.
    pub ignored: u16,
    /// The bits of its modifiers.
    pub modifier_mask: u16,
    /// The patterns of its exceptions, and of the values that its modifiers and names lack.
    pub forbidden: [u16; 2],
    /// The moves of its operands.
    pub moves: [u16; 2],
    /// Their cases.
    pub cases: [u16; 2],
    /// The alignments of their registers.
    pub alignments: [u16; 2],
    /// A bit for each operand that those records leave to the compact build.
    pub intricate: u16,
    /// A bit for each that text always shows.
    pub shown: u16,
    /// The state in which its modifiers start.
    pub state: u16,
    /// Its opcode's number.
    pub opcode: u16,
    /// How many operands it has.
    pub operand_count: u8,
    /// Whether each operand has bits of its own.
    pub is_writable: bool,
    /// Whether execution goes on behind it, and it counts from no address.
    pub is_straight: bool,
    /// Whether commas part all of its operands.
    pub has_commas: bool,
}

/// The words that have `value` in the bits of `mask`. Both are indices of masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Pattern {
    pub mask: u16,
    pub value: u16,
}

/// Bits that an operand has just as the word does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// What the operand is in a word of zeros. Only its first move has that.
    pub base: u64,
    /// The bits of the operand.
    pub mask: u64,
    /// Rotating the word's half left by this brings them into place.
    pub rotation: u8,
    /// Which half that is.
    pub half: u8,
    /// The operand's index.
    pub operand: u8,
}

/// A value of some bits of the word that changes an operand: a flag, a name, a sign or `URZ`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// The bits of the word's half.
    pub word_mask: u64,
    /// Their value.
    pub word_value: u64,
    /// The bits of the operand that it flips.
    pub flips: u64,
    /// The bits of the operand that show it.
    pub operand_mask: u64,
    /// Their value.
    pub operand_value: u64,
    /// Which half of the word.
    pub half: u8,
    /// The operand's index.
    pub operand: u8,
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

/// How far a list of modifiers has got through a form's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// Its steps, by modifier.
    pub steps: [u32; 2],
    /// If the list may end here, the index of the mask that it then flips, and otherwise `u16::MAX`.
    pub end: u16,
}

/// What the next modifier does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// Its number.
    pub modifier: u16,
    /// The index of the mask that it flips.
    pub flips: u16,
    /// The state behind it.
    pub state: u16,
}
