//! Most lines differ from an earlier one only in their registers. For those, the call that a JIT would make
//! is remembered, and made again with the new registers. That skips the parser, and none of the checks.

use std::hash::BuildHasher;
use std::ops::Range;

use gpuisa::text::{Symbol, Symbols, evaluate};
use gpuisa::{
    Argument, Builder, Encoding, Instruction, Modifier, Opcode, OperandFlags, Register,
    RegisterFile, Target,
};
use rustc_hash::FxBuildHasher;

use super::recent::{Code, table};

pub struct Patterns {
    known: Box<[Known]>,
    /// The last line that was read: its text without its registers' numbers, and those registers.
    pattern: Vec<u8>,
    registers: Vec<(Register, Range<usize>)>,
}

#[derive(Default)]
struct Known {
    /// As in [`Recent`](super::recent::Recent).
    mode: u32,
    pattern: Vec<u8>,
    state: State,
}

#[derive(Default)]
enum State {
    /// Many are never seen again.
    #[default]
    SeenOnce,
    Unfit,
    Call(Box<Call>),
}

struct Call {
    opcode: Opcode,
    arguments: Vec<Argument>,
    /// The index of each argument that is one of the line's registers, and what stands around that.
    holes: Vec<(usize, OperandFlags)>,
    modifiers: Vec<(Modifier, i32)>,
    /// VOPD's second operation, and the index of its first argument.
    paired: Option<(Opcode, usize)>,
    /// Where the text asks for another than the shortest.
    encoding: Option<Encoding>,
    length: u8,
}

/// What is known of a line.
pub enum Match {
    Made(Code),
    /// Its pattern is worth [learning](Patterns::learn).
    Familiar(usize),
    None,
}

impl Patterns {
    pub fn new(entries: usize) -> Self {
        Self { known: table(entries), pattern: Vec::new(), registers: Vec::new() }
    }

    /// `line` is an AMD instruction without a comment.
    #[inline]
    pub fn find(&mut self, target: Target, mode: u32, line: &str, symbols: &dyn Symbols) -> Match {
        self.read(line, symbols);
        let index = FxBuildHasher.hash_one(&self.pattern) as usize & (self.known.len() - 1);
        let known = &mut self.known[index];
        if known.mode != mode || known.pattern != self.pattern {
            (known.mode, known.state) = (mode, State::SeenOnce);
            known.pattern.clone_from(&self.pattern);
            return Match::None;
        }
        match &mut known.state {
            State::SeenOnce => Match::Familiar(index),
            State::Unfit => Match::None,
            State::Call(call) => {
                call.make(target, &self.registers).map_or(Match::None, Match::Made)
            }
        }
    }

    /// Whether this byte of the last line is within a register, such as `v[base+1]`.
    pub fn is_in_register(&self, offset: usize) -> bool {
        self.registers.iter().any(|(_, text)| text.contains(&offset))
    }

    /// Takes what the parser made of the last line, unless more than its registers depend on symbols.
    pub fn learn(&mut self, index: usize, instruction: Option<&Instruction>, code: &Code) {
        let call = instruction.and_then(|instruction| {
            let mut call = Call::of(instruction, &self.registers)?;
            let fits = [None, Some(instruction.form().encoding())].into_iter().any(|encoding| {
                call.encoding = encoding;
                call.make(instruction.target(), &self.registers).as_ref() == Some(code)
            });
            fits.then_some(call)
        });
        self.known[index].state = call.map_or(State::Unfit, |call| State::Call(call.into()));
    }

    #[inline]
    fn read(&mut self, line: &str, symbols: &dyn Symbols) {
        self.pattern.clear();
        self.registers.clear();
        let (bytes, mut copied) = (line.as_bytes(), 0);
        let mut at = memchr::memchr2(b' ', b'\t', bytes).unwrap_or(bytes.len()) + 1;
        while at < bytes.len() {
            let is_first = matches!(bytes[at - 1], b' ' | b',' | b'\t' | b'-' | b'|');
            let Some((register, end)) = is_first.then(|| register_at(line, at, symbols)).flatten()
            else {
                at += 1;
                continue;
            };
            self.pattern.extend_from_slice(&bytes[copied..=at]);
            // No text has this byte.
            self.pattern.extend_from_slice(&[0xff, register.count()]);
            self.registers.push((register, at..end));
            (copied, at) = (end, end + 1);
        }
        self.pattern.extend_from_slice(&bytes[copied..]);
    }
}

/// `v1`, `s[2:3]` or `a[base+1]` as a whole operand, and where it ends.
#[inline]
fn register_at(line: &str, at: usize, symbols: &dyn Symbols) -> Option<(Register, usize)> {
    let file = match line.as_bytes()[at] {
        b'v' => RegisterFile::V,
        b's' => RegisterFile::S,
        b'a' => RegisterFile::A,
        _ => return None,
    };
    let number = |text| {
        digits(text).filter(|(_, rest)| rest.starts_with([':', ']'])).or_else(|| {
            match evaluate(text, symbols).ok()? {
                (Symbol::Constant(value), rest) => Some((value.try_into().ok()?, rest)),
                _ => None,
            }
        })
    };
    let (first, last, rest) = match line[at + 1..].strip_prefix('[') {
        None => digits(&line[at + 1..]).map(|(first, rest)| (first, first, rest))?,
        Some(inside) => {
            let (first, rest) = number(inside)?;
            let (last, rest) = rest.strip_prefix(':').map_or(Some((first, rest)), number)?;
            (first, last, rest.strip_prefix(']')?)
        }
    };
    let count = u8::try_from(last.checked_sub(first)?).ok()?.checked_add(1)?;
    let is_whole = matches!(rest.as_bytes(), [] | [b',' | b' ' | b'|', ..]);
    is_whole.then(|| (Register::new(file, first, count), line.len() - rest.len()))
}

/// Up to three, and never octal.
#[inline]
fn digits(text: &str) -> Option<(u16, &str)> {
    let length = text.bytes().take(3).take_while(u8::is_ascii_digit).count();
    let number = text.bytes().take(length).fold(0, |all, digit| 10 * all + u16::from(digit - b'0'));
    (length == 1 || length > 1 && !text.starts_with('0')).then(|| (number, &text[length..]))
}

impl Call {
    /// `None` unless `registers` are just those of its operands.
    fn of(instruction: &Instruction, registers: &[(Register, Range<usize>)]) -> Option<Self> {
        let is_numbered = |it: &Register| {
            [RegisterFile::V, RegisterFile::S, RegisterFile::A].contains(&it.file())
        };
        let operands = instruction.operands().iter().enumerate();
        let (holes, own): (Vec<_>, Vec<_>) = operands
            .filter_map(|(index, it)| Some((index, it.register().filter(is_numbered)?)))
            .unzip();
        let arguments = Vec::from_iter((0..).map_while(|index| instruction.argument(index)));
        let is_plain =
            own.iter().eq(registers.iter().map(|it| &it.0)) && instruction.addresses().is_none();
        is_plain.then(|| Self {
            opcode: instruction.opcode(),
            paired: instruction
                .paired()
                .map(|(opcode, second)| (opcode, arguments.len() - second.len())),
            arguments,
            holes: holes
                .into_iter()
                .map(|index| (index, instruction.operands()[index].flags()))
                .collect(),
            modifiers: instruction.modifiers().filter(|&(_, value)| value != 0).collect(),
            encoding: None,
            length: instruction.length() as u8,
        })
    }

    #[inline]
    fn make(&mut self, target: Target, registers: &[(Register, Range<usize>)]) -> Option<Code> {
        let mut code = Code { length: self.length, ..Code::default() };
        for (&(index, flags), &(register, _)) in self.holes.iter().zip(registers) {
            self.arguments[index] = Argument::from(register).with(flags);
            code.registers.add(register);
        }
        let (mut builder, mut arguments) =
            (Builder::new(target, self.opcode).modifiers(&self.modifiers), &self.arguments[..]);
        if let Some((opcode, start)) = self.paired {
            (builder, arguments) =
                (builder.paired(opcode, &arguments[start..]), &arguments[..start]);
        }
        let builder = self.encoding.map_or(builder, |encoding| builder.encoding(encoding));
        let encoded = gpuisa::fast::build(&builder, arguments)?;
        let bits = encoded.bits & u128::MAX >> (u128::BITS - 8 * u32::from(encoded.length));
        code.bytes[..size_of::<u128>()].copy_from_slice(&bits.to_le_bytes());
        // Other registers may fit a shorter form, which the text may not allow.
        (encoded.length == self.length).then_some(code)
    }
}
