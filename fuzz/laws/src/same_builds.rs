//! Law 6: the fast build and the compact build give the same answer, errors included.

use gpuisa::amd::{self, WaitCounts};
use gpuisa::hazard::{Start, Tracker};
use gpuisa::sass::{self, Control, Guard};
use gpuisa::text::{Parser, Printer, Style};
use gpuisa::{
    Argument, Assembler, Builder, Error, Instruction, Modifier, Opcode, Operand, OperandFlags,
    Register, Target, Value, decode, scan,
};

use crate::c_calls::same::{same_decoding, same_emitting};

/// Choices that a fuzzer makes. Once they run out, each is the first.
pub(crate) struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    pub fn below(&mut self, count: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % count.max(1))
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn of<T: Copy>(&mut self, all: &[T]) -> Option<T> {
        all.get(self.below(all.len())).copied()
    }
}

/// Law 6 for any bytes. Gives what they decode to in each build.
pub fn same_reading(target: Target, code: &[u8]) -> Option<[Instruction; 2]> {
    let compact = target.compact();
    assert_eq!(scan(target, code), scan(compact, code), "{target:?} scans {code:02x?}");
    let [fast, compact] = [target, compact].map(|target| decode(target, code));
    assert_eq!(fast, compact, "{target:?} decodes {code:02x?}");
    let both = [fast.ok()?, compact.ok()?];
    assert_eq!(encoded(&both[0]), encoded(&both[1]), "{target:?} encodes {code:02x?}");
    Some(both)
}

/// Law 6 for every verb, on what `choices` make of an instruction and of the parts of a `donor`.
pub fn same_builds(instruction: &Instruction, donor: &Instruction, choices: &[u8]) {
    // Its number does not tell of which build it is.
    let target = Target::from_number(instruction.target().number()).expect("it is built in");
    let (mut code, choices) = (crate::encode(instruction), &mut Choices(choices.iter()));
    let mut both = same_reading(target, &code).expect("a generated instruction decodes");
    let instruction = &{ both[0] };
    same_meaning(&both);
    same_text(&both[0], choices);
    same_building(instruction, donor, choices);
    same_emitting(instruction, choices);

    let at = choices.below(instruction.operand_count());
    if let Some(&own) = instruction.operands().get(at) {
        let other = other_operand(own, donor, choices);
        both.iter_mut().for_each(|it| it.set_operand(at, other).expect("it has that operand"));
        same_meaning(&both);
    }
    let length = code.len();
    code.extend(crate::encode(donor));
    same_reading(target, &code);
    same_decoding(target.number(), &code);
    for _ in 0..=choices.below(3) {
        code[choices.below(length)] ^= 1 << choices.below(8);
    }
    code.truncate(if choices.one_in(4) { choices.below(code.len()) } else { code.len() });
    same_decoding(target.number(), &code);
    same_reading(target, &code).iter().for_each(same_meaning);
}

/// Its bytes with zeros behind them, and their number.
type Code = ([u8; Instruction::MAX_LENGTH], usize);

fn encoded(instruction: &Instruction) -> Result<Code, Error> {
    let mut code = [0; Instruction::MAX_LENGTH];
    instruction.encode(&mut code).map(|length| (code, length))
}

fn text(instruction: &Instruction, printer: Printer) -> String {
    crate::print(instruction, printer.address(0x100))
}

fn same_meaning([fast, compact]: &[Instruction; 2]) {
    let meaning = |it: &Instruction| {
        let texts =
            [false, true].map(|true16| text(it, Printer::new(Style::Vendor).true16(true16)));
        (encoded(it), it.flow(), it.validate(), it.form().encoding(), texts)
    };
    assert_eq!(meaning(fast), meaning(compact), "{compact:?}");
}

fn same_text(instruction: &Instruction, choices: &mut Choices) {
    let style = if choices.one_in(4) { Style::Exact } else { Style::Vendor };
    let mut line = text(instruction, Printer::new(style).true16(choices.one_in(2)));
    for suffix in ["_e32", "_e64"].into_iter().filter(|_| choices.one_in(2)) {
        line = line.replacen(suffix, "", 1);
    }
    let target = instruction.target();
    let [fast, compact] =
        [target, target.compact()].map(|it| Parser::new(it).address(0x100).parse(&line));
    assert_eq!(fast, compact, "{target:?} parses `{line}`");
}

/// An operand that is like `own` or one of the donor's, and may not fit.
fn other_operand(own: Operand, donor: &Instruction, choices: &mut Choices) -> Operand {
    let moved = |it: Register, first, count| {
        Operand::from(Register::new(it.file(), first, count)).with_flags(own.flags())
    };
    match (choices.below(6), own.register()) {
        (0, Some(it)) => moved(it, choices.below(256) as u16, it.count()),
        (1, Some(it)) => moved(it, it.first(), choices.below(5) as u8),
        (2, Some(it)) => {
            moved(it, choices.of(&[62, 63, 127, 128, 255, 256]).unwrap_or(0), it.count())
        }
        (3, _) => {
            own.with_flags(own.flags() ^ OperandFlags::from_bits_retain(1 << choices.below(16)))
        }
        (4, None) => match own.value() {
            Value::Immediate(bits) => Value::Immediate(bits ^ 1 << choices.below(32)).into(),
            Value::Branch(bytes) => Value::Branch(bytes ^ 1 << choices.below(32)).into(),
            Value::Address(address) => Value::Address(address.plus(1 << choices.below(31))).into(),
            Value::Wait(_) => Value::Wait(WaitCounts::NONE.vm(choices.below(70) as u8)).into(),
            _ => Value::Literal.into(),
        },
        _ => choices.of(donor.operands()).unwrap_or(own),
    }
}

fn number(choices: &mut Choices) -> Argument {
    let integer =
        choices.of(&[0, 1, -1, 64, 65, -17, 0x3f80_0000, 0xffff, 1 << 31, 1 << 40]).unwrap_or(0i64);
    let plain = match choices.below(7) {
        0 => choices.of(&[0.0, 1.0, -4.0, 0.1, 1.5, f64::INFINITY]).unwrap_or(0.0).into(),
        1 => Argument::bits(integer as u64),
        2 => amd::literal_word(integer as u32),
        3 => amd::lit(integer),
        4 => sass::at(if choices.one_in(2) { sass::RZ } else { sass::ur(4) })
            .plus(integer as i32)
            .into(),
        5 => sass::c(choices.below(4) as u8, integer as i32).into(),
        _ => integer.into(),
    };
    if choices.one_in(8) { -plain } else { plain }
}

/// All that a builder is given.
#[derive(Debug)]
pub struct Request {
    opcode: Opcode,
    /// The first operation's.
    pub arguments: Vec<Argument>,
    paired: Option<(Opcode, Vec<Argument>)>,
    modifiers: Vec<(Modifier, i32)>,
    guard: Option<Guard>,
    pub(crate) control: Option<Control>,
}

impl Request {
    /// What a JIT would ask for to get `instruction`: its operands, and the modifiers that are not zero.
    pub fn of(instruction: &Instruction) -> Self {
        let mut arguments = Vec::from_iter((0..).map_while(|index| instruction.argument(index)));
        let paired = instruction.paired();
        let paired =
            paired.map(|(opcode, it)| (opcode, arguments.split_off(arguments.len() - it.len())));
        let modifiers = instruction.modifiers().filter(|&(_, value)| value != 0).collect();
        let (guard, control) = (instruction.guard(), instruction.control());
        Self { opcode: instruction.opcode(), arguments, paired, modifiers, guard, control }
    }

    /// All but its first operation's arguments.
    pub fn builder(&self, target: Target) -> Builder<'_> {
        let builder = Builder::new(target, self.opcode).modifiers(&self.modifiers);
        let builder =
            self.paired.iter().fold(builder, |it, (opcode, second)| it.paired(*opcode, second));
        let builder = self.guard.into_iter().fold(builder, Builder::guard);
        self.control.into_iter().fold(builder, Builder::control)
    }

    fn change(&mut self, instruction: &Instruction, donor: &Instruction, choices: &mut Choices) {
        let (at, modifier) =
            (choices.below(self.arguments.len()), choices.below(self.modifiers.len()));
        let known = Vec::from_iter(instruction.modifiers().chain(donor.modifiers().take(2)));
        match (choices.below(10), instruction.operand(at).filter(|_| at < self.arguments.len())) {
            (0..3, Some(own)) => self.arguments[at] = other_operand(own, donor, choices).into(),
            (3..5, Some(_)) => self.arguments[at] = number(choices),
            (5, Some(_)) => _ = self.arguments.remove(at),
            (6, _) if !self.modifiers.is_empty() => _ = self.modifiers.remove(modifier),
            (7, _) if let Some((added, _)) = choices.of(&known) => {
                let value = choices.of(&[1, 1, 1, 0, 2, 7, 255, 4096, -8]).unwrap_or(1);
                self.modifiers.insert(choices.below(self.modifiers.len() + 1), (added, value));
            }
            (8, _) => (self.guard, self.control) = (donor.guard(), donor.control()),
            _ => (self.guard, self.control) = (None, None),
        }
    }
}

fn same_building(instruction: &Instruction, donor: &Instruction, choices: &mut Choices) {
    let (target, mut request) = (instruction.target(), Request::of(instruction));
    for _ in 0..4 {
        let encoding = choices.of(&[instruction, donor]).filter(|_| choices.one_in(4));
        let room = if choices.one_in(16) { 4 } else { 48 };
        let [fast, compact] = [target, target.compact()].map(|target| {
            let builder = request.builder(target);
            let builder =
                encoding.into_iter().fold(builder, |it, of| it.encoding(of.form().encoding()));
            let ([mut code, mut tracked], arguments) =
                ([(); 2].map(|()| vec![0xaa; room]), &request.arguments[..]);
            let emitted = Assembler::<0>::new(target, &mut code).emit_with(builder, arguments);
            // The second may have to wait for the first.
            let mended = Tracker::new(target, Start::Kernel).and_then(|mut tracker| {
                let mut asm = Assembler::<0>::new(target, &mut tracked).tracking(&mut tracker)?;
                (0..2).try_for_each(|_| asm.emit_with(builder, arguments))
            });
            (builder.build(arguments), emitted, code, mended, tracked)
        });
        assert_eq!(fast, compact, "{target:?} builds {request:?} as {encoding:?}");
        request.change(instruction, donor, choices);
    }
}
