// The records of `spec/sass/latency.txt` and `spec/sass/distances.txt`. The compiler and the tables share this file.

/// The register files that rules are about, by their names.
pub const FILES: [&str; 5] = ["R", "UR", "P", "UP", "B"];
/// The kinds of later instruction that a distance is given for. The last is any that has the register as its guard.
pub const COLUMNS: [&str; 11] = [
    "alu", "fma", "wide", "half", "double", "matrix", "uniform", "slow", "queued", "flow", "guard",
];
/// The last of [`COLUMNS`].
pub const GUARD: u8 = COLUMNS.len() as u8 - 1;
/// The names of [`Order`]'s values.
pub const ORDERS: [&str; 3] = ["read", "rewrite", "overwrite"];

/// What two instructions do to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Order {
    /// The later reads the earlier's result.
    Read,
    /// The later writes the earlier's result again.
    Rewrite,
    /// The later writes the earlier's source.
    Overwrite,
}

/// The flags of a [`Class`].
pub mod traits {
    /// It can finish at any time, and so needs barriers.
    pub const VARIABLE: u8 = 1;
    /// It depends on more than its registers show, so nothing may be in flight around it.
    pub const ALONE: u8 = 2;
    /// Its size is that of its first source, and not of its widest operand.
    pub const MATRIX: u8 = 4;
    /// Its queue has read all earlier sources when the next instruction issues.
    pub const FLUSHES: u8 = 8;
    /// It reads uniform registers later than it issues.
    pub const LATE: u8 = 16;
}

/// Instructions that take the same time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Class {
    /// Its index in [`COLUMNS`].
    pub column: u8,
    /// Its [`traits`].
    pub traits: u8,
    /// The queues that read its sources and give its results in order, from 1, or 0 for none.
    pub queues: [u8; 2],
    /// The least stall that ptxas gives it.
    pub stall: u8,
    /// The fewest cycles that ptxas leaves until the next of its class.
    pub again: u8,
    /// The indices of the classes for its instructions of size 2, and of a greater one.
    pub wider: [u8; 2],
    /// By file, that of a source and that of a result.
    pub latencies: [[Latency; 2]; FILES.len()],
}

impl Class {
    /// The high end that holds for a file without a row. For a rewrite, the row for a read comes first.
    pub fn unmeasured(&self, order: Order, file: &str) -> u8 {
        let has = |traits: u8| self.traits & traits != 0;
        match order {
            Order::Overwrite if has(traits::VARIABLE) => [1, 6][usize::from(file.contains('P'))],
            Order::Overwrite => [2, 8][usize::from(has(traits::MATRIX))],
            _ => [15, 30][usize::from(has(traits::MATRIX))],
        }
    }
}

/// How long a register matters to later instructions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Latency {
    /// The indices of its distances to a read, and to a write. Those at 0 are all 1.
    pub distances: [u8; 2],
    /// The greatest of their low ends, and of their high ends.
    pub reach: [u8; 2],
}

/// The two ends of each distance, by its index. The fast build fills it up to 256, so that no index needs a check.
pub type Column = [[u8; 2]; ROWS];

/// All that is known of one architecture.
#[derive(Debug)]
pub struct Timing {
    /// By an opcode's number from `SASS_BASE`, the index of its class.
    pub class_of: &'static [u8],
    /// The classes.
    pub classes: &'static [Class],
    /// By the later instruction's column, the cycles from one instruction to the next. Each pair has the least that
    /// ptxas leaves for any instructions of the two classes, and the most that it insists on for some.
    pub distances: [&'static Column; COLUMNS.len()],
}
