//! nvdisasm's text of one instruction, taken apart, and how two such texts differ.

use std::hash::{DefaultHasher, Hash, Hasher};

use gpuisa_spec_compiler::sass::{File, Format, Kind, Layout, Part, Space, is_reserved};

/// The kind of every float in text, whose number is the bits of an `f64`.
pub const FLOAT: Kind = Kind::Float(Format::F64);

#[derive(Clone, Debug)]
pub struct Text {
    /// Where the instruction stood.
    pub address: u32,
    /// `None` for `@PT` and `@UPT`.
    pub guard: Option<Operand>,
    pub mnemonic: String,
    /// The mnemonic's suffixes, without the first dot.
    pub suffixes: String,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub kind: Kind,
    /// By `Part`. Flags are always there.
    pub numbers: [Option<i128>; 8],
    /// A keyword, or the suffixes of anything else.
    pub name: String,
    pub spaced: bool,
    pub joined: bool,
}

/// A place in the text that holds names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Mnemonic,
    Operand(usize),
}

/// How one text differs from another.
#[derive(Debug, PartialEq, Eq)]
pub enum Change {
    Nothing,
    /// Only in numbers of operands.
    Numbers,
    /// Only in the names at one place, which are now these.
    Names(Place, String),
    Other,
}

impl Text {
    pub fn parse(text: &str, address: u32, layout: &Layout) -> Option<Self> {
        let (guard, text) = match text.strip_prefix('@').and_then(|text| text.split_once(' ')) {
            Some((guard, text)) => (Some(Operand::parse(guard, layout)?), text),
            None => (None, text),
        };
        let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
        let (mnemonic, suffixes) = name.split_once('.').unwrap_or((name, ""));
        let mut operands = Vec::new();
        for text in rest.split(", ").map(str::trim).filter(|text| !text.is_empty()) {
            let is_number = |text: &str| text.trim_start_matches('-').starts_with("0x");
            let (text, joined) = match text.split_once(' ') {
                Some((first, second)) if is_number(second) => (first, Some(second)),
                _ => (text, None),
            };
            operands.push(Operand::parse(text, layout)?);
            if let Some(text) = joined {
                operands.push(Operand { joined: true, ..Operand::parse(text, layout)? });
            }
        }
        let (mnemonic, suffixes) = (mnemonic.to_owned(), suffixes.to_owned());
        (!mnemonic.is_empty()).then_some(Self { address, guard, mnemonic, suffixes, operands })
    }

    pub fn is_reserved(&self) -> bool {
        is_reserved(&self.suffixes) || self.operands.iter().any(|one| is_reserved(&one.name))
    }

    /// How many operands, and numbers within them, it shows.
    pub fn richness(&self) -> usize {
        self.operands.iter().map(|operand| operand.numbers.iter().flatten().count()).sum()
    }

    /// A hash of all but its names and numbers.
    pub fn shape(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.mnemonic.hash(&mut hasher);
        self.operands.iter().for_each(|operand| operand.shape().hash(&mut hasher));
        hasher.finish()
    }

    /// What `other` has in place of this.
    pub fn change_to(&self, other: &Self) -> Change {
        if (&self.mnemonic, &self.guard) != (&other.mnemonic, &other.guard) {
            return Change::Other;
        }
        if self.suffixes != other.suffixes {
            return match self.operands == other.operands {
                true => Change::Names(Place::Mnemonic, other.suffixes.clone()),
                false => Change::Other,
            };
        }
        let pairs = || self.operands.iter().zip(&other.operands);
        let same = pairs().take_while(|(old, new)| old == new).count();
        let (old, new) = (&self.operands[same..], &other.operands[same..]);
        let renumbered =
            |(old, new): (&Operand, &Operand)| old.shape() == new.shape() && old.name == new.name;
        match (old, new) {
            ([], []) => Change::Nothing,
            ([gone, rest @ ..], _) if gone.kind == Kind::Keyword && rest == new => {
                Change::Names(Place::Operand(same), String::new())
            }
            ([old, rest @ ..], [new, others @ ..])
                if rest == others && (old.shape(), old.numbers) == (new.shape(), new.numbers) =>
            {
                Change::Names(Place::Operand(same), new.name.clone())
            }
            _ if old.len() == new.len() && pairs().all(renumbered) => Change::Numbers,
            _ => Change::Other,
        }
    }
}

impl Operand {
    pub fn new(kind: Kind) -> Self {
        let numbers = std::array::from_fn(|index| Part::ALL[index].is_flag().then_some(0));
        Self { kind, numbers, name: String::new(), spaced: false, joined: false }
    }

    pub fn number(&self, part: Part) -> Option<i128> {
        self.numbers[part as usize]
    }

    pub fn set(&mut self, part: Part, number: impl Into<Option<i128>>) {
        self.numbers[part as usize] = number.into();
    }

    pub fn shape(&self) -> impl Hash + Eq + use<> {
        (self.kind, self.numbers.map(|number| number.is_some()), self.spaced, self.joined)
    }

    /// Whether it is a float that has no digits.
    pub fn is_special_float(&self) -> bool {
        let bits = self.number(Part::Value).unwrap_or(0) as u64;
        self.kind == FLOAT && !f64::from_bits(bits).is_finite()
    }

    fn parse(text: &str, layout: &Layout) -> Option<Self> {
        let mut operand = Self::new(Kind::Keyword);
        if let Some(value) = integer(text) {
            operand.set(Part::Value, value);
            return Some(Self { kind: Kind::Integer, ..operand });
        }
        if let Some((value, suffix)) = float(text) {
            operand.set(Part::Value, i128::from(value.to_bits()));
            return Some(Self { kind: FLOAT, name: suffix.into(), ..operand });
        }
        let flags = [("-", Part::Neg), ("|", Part::Abs), ("!", Part::Not), ("~", Part::Not)];
        let mut core = text.to_owned();
        for (mark, part) in flags.into_iter().chain([(".reuse", Part::Reuse)]) {
            if part == Part::Neg && core.starts_with(mark) {
                core.remove(0);
            } else if part != Part::Neg && core.contains(mark) {
                core = core.replace(mark, "");
            } else {
                continue;
            }
            operand.set(part, 1);
        }
        if let Some((space, brackets)) = core.split_once('[') {
            return operand.with_address(space, brackets, layout);
        }
        let (name, suffix) = core.split_once('.').unwrap_or((&core, ""));
        match register(name, layout) {
            Some((file, number)) => {
                operand.set(Part::Value, number);
                Some(Self { kind: Kind::Register(file), name: suffix.into(), ..operand })
            }
            None => (core == text && !text.contains(' ')).then_some(Self { name: core, ..operand }),
        }
    }

    fn with_address(mut self, space: &str, brackets: &str, layout: &Layout) -> Option<Self> {
        self.kind = Kind::Address(Space::parse(if space.is_empty() { "mem" } else { space })?);
        let (mut terms, mut rest) = brackets.split_once(']')?;
        if let Some(second) = rest.trim_start().strip_prefix('[') {
            self.spaced = rest.starts_with(' ');
            self.set(Part::Bank, integer(terms).or(register(terms, layout).map(|found| found.1))?);
            (terms, rest) = second.split_once(']')?;
        }
        self.name = rest.trim_start_matches('.').into();
        for term in terms.split('+') {
            let (name, suffix) = term.split_once('.').unwrap_or((term, ""));
            self.name.push_str(suffix);
            match register(name, layout) {
                Some((File::R, number)) => self.set(Part::Base, number),
                Some((_, number)) => self.set(Part::Uniform, number),
                None => self.set(Part::Value, integer(term)?),
            }
        }
        Some(self)
    }
}

fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    Some(sign * i128::from_str_radix(digits.strip_prefix("0x")?, 16).ok()?)
}

/// A float and its suffix.
fn float(text: &str) -> Option<(f64, &str)> {
    let starts_suffix = |pair: &[u8]| pair[0] == b'.' && !pair[1].is_ascii_digit();
    let end = text.as_bytes().windows(2).position(starts_suffix).unwrap_or(text.len());
    let (number, suffix) = (text[..end].trim_end(), text[end..].trim_start_matches('.'));
    let magnitude = match number.trim_start_matches(['+', '-']) {
        "INF" => f64::INFINITY,
        "QNAN" => nan(true),
        "SNAN" => nan(false),
        digits if digits.starts_with(|letter: char| letter.is_ascii_digit()) => {
            digits.parse().ok()?
        }
        _ => return None,
    };
    Some((if number.starts_with('-') { -magnitude } else { magnitude }, suffix))
}

/// The one NaN that stands for all that print alike.
pub fn nan(quiet: bool) -> f64 {
    f64::from_bits(f64::INFINITY.to_bits() | if quiet { 1 << 51 } else { 1 })
}

fn register(name: &str, layout: &Layout) -> Option<(File, i128)> {
    File::ALL.iter().find_map(|&file| match (file, name.strip_prefix(file.word())?) {
        (File::R | File::UR, "Z") | (File::P | File::UP, "T") => Some((file, layout.zero(file))),
        (_, digits) => {
            let number = digits.parse().ok().filter(|&number| number < layout.zero(file));
            Some((file, number?))
        }
    })
}
