//! Law 9, for the mender of whole functions and for the assembler with a tracker.

use arbitrary::{Result, Unstructured};
use gpuisa::hazard::{Start, Tracker};
use gpuisa::sass::{Control, Guard};
use gpuisa::{
    Assembler, Builder, Error, ErrorKind, Flow, Instruction, Operand, OperandFlags, Register,
    RegisterFile, Target, Vendor, amd, sass,
};
use gpuisa_program::model::{Module, spell};
use gpuisa_program::rewrite::{OnHazards, Rewriter};

use crate::same_builds::Request;

const LABELS: usize = 4;
/// Instructions get so few registers that most have some in common.
const REGISTERS: u16 = 16;

enum Line {
    Plain(Instruction),
    Branch { to: usize, is_conditional: bool },
    Label(usize),
}

/// How an assembler gets the lines.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Plain,
    Tracked,
    /// With a tracker, and as a JIT's calls.
    Requested {
        keeps_control: bool,
    },
}

/// Law 9: mended code has no hazards, and has what was written with only cures between. Returns how many those are.
pub fn mended_code_is_sound(target: Target, input: &mut Unstructured) -> Result<usize> {
    let lines = lines(target, input)?;
    // Law 6: the fast build shows a tracker an instruction in a way of its own.
    let way = Way::Requested { keeps_control: input.ratio(1, 4)? };
    let [fast, compact] = [target, target.compact()].map(|target| assemble(target, &lines, way));
    let shown = |code: Result<Vec<_>, _>| code.map(|code| listing(target, &code));
    assert!(fast == compact, "{target:?}: {:#?}\nand not {:#?}", shown(fast), shown(compact));

    let plain = assemble(target, &lines, Way::Plain).expect("any instruction can be written");
    let module = Module::raw(&plain, target);
    let mended = match Rewriter::new(&module).and_then(|it| it.on_hazards(OnHazards::Mend).finish())
    {
        Err(why)
            if why.to_string().contains("cannot be mended")
                && why.to_string().contains("in another way") =>
        {
            return Ok(0);
        }
        outcome => outcome.unwrap_or_else(|why| panic!("{why}\n{}", listing(target, &plain))).bytes,
    };
    let cures = judge(target, &plain, &mended);

    match assemble(target, &lines, Way::Tracked) {
        Err(why) if why.kind() == ErrorKind::BrokenRule => {}
        tracked => _ = judge(target, &plain, &tracked.expect("only a rule stands in the way")),
    }
    Ok(cures)
}

fn judge(target: Target, plain: &[u8], mended: &[u8]) -> usize {
    let shown = || {
        format!("{target:?}:\n{}is mended as\n{}", listing(target, plain), listing(target, mended))
    };
    let findings = Module::raw(mended, target).hazards().expect("the code is small");
    assert!(findings.is_empty(), "{}\n{}", findings[0], shown());
    let (mut written, mut cures) = (decoded(target, plain).peekable(), 0);
    for instruction in decoded(target, mended) {
        if written.next_if(|it| is_kept(it, &instruction)).is_none() {
            assert!(is_cure(&instruction), "`{instruction:#}` is no cure\n{}", shown());
            cures += 1;
        }
    }
    assert!(written.next().is_none(), "an instruction is lost\n{}", shown());
    cures
}

fn decoded(target: Target, code: &[u8]) -> impl Iterator<Item = Instruction> {
    gpuisa::instructions(target, code).map(|(_, it)| it.expect("the code decodes"))
}

fn listing(target: Target, code: &[u8]) -> String {
    decoded(target, code).map(|it| format!("{it:#}\n")).collect()
}

/// Whether `new` is `old`, with another distance or with control bits that are no weaker.
fn is_kept(old: &Instruction, new: &Instruction) -> bool {
    let is_as_strong = old.control().zip(new.control()).is_none_or(|(old, new)| {
        old.stall() <= new.stall()
            && old.wait_mask() & !new.wait_mask() == 0
            && old.write_barrier().is_none_or(|it| new.write_barrier() == Some(it))
            && old.read_barrier().is_none_or(|it| new.read_barrier() == Some(it))
    });
    // `.reuse` is among the control bits.
    let operands = |it: &Instruction| {
        let plain = |it: &Operand| it.with_flags(it.flags() - OperandFlags::REUSE);
        (it.flow() == Flow::Next).then(|| Vec::from_iter(it.operands().iter().map(plain)))
    };
    is_as_strong
        && (old.form(), old.guard(), old.literal(), operands(old))
            == (new.form(), new.guard(), new.literal(), operands(new))
        && old.modifiers().eq(new.modifiers())
}

fn is_cure(instruction: &Instruction) -> bool {
    use amd::op::{S_MOV_B32, S_NOP, V_MOV_B32, V_NOP};
    match instruction.opcode() {
        S_NOP | V_NOP | sass::op::NOP => true,
        S_MOV_B32 => instruction.writes().next().is_none(),
        V_MOV_B32 => instruction.operand(0) == instruction.operand(1),
        _ => spell::mnemonic(instruction).starts_with("s_wait"),
    }
}

fn lines(target: Target, input: &mut Unstructured) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for _ in 0..input.int_in_range(1..=40)? {
        if input.ratio(1, 8)? {
            lines.push(Line::Branch {
                to: input.choose_index(LABELS)?,
                is_conditional: input.ratio(3, 4)?,
            });
            continue;
        }
        // Most forms are arithmetic, and most hazards are not.
        let mut instruction = target.arbitrary_instruction(input)?;
        for _ in 0..input.int_in_range(0..=6)? {
            if instruction.memory().is_none() && !spell::mnemonic(&instruction).starts_with("s_") {
                instruction = target.arbitrary_instruction(input)?;
            }
        }
        let is_bound =
            instruction.needs_fixed_addresses() || instruction.branch_target(0).is_some();
        // The field has room for a barrier that no instruction can wait for.
        let sets_seventh = instruction
            .control()
            .is_some_and(|it| [it.read_barrier(), it.write_barrier()].contains(&Some(6)));
        if instruction.flow() == Flow::Next
            && !is_bound
            && !sets_seventh
            && instruction.hint().is_none()
        {
            lines.push(Line::Plain(crowded(instruction)));
        }
    }
    for label in 0..LABELS {
        lines.insert(input.choose_index(lines.len() + 1)?, Line::Label(label));
    }
    Ok(lines)
}

/// The same with lower registers, wherever that is legal.
fn crowded(mut instruction: Instruction) -> Instruction {
    use RegisterFile as File;
    for (index, operand) in instruction.operands().to_vec().into_iter().enumerate() {
        let is_numbered =
            |it: &Register| [File::V, File::A, File::S, File::R, File::UR].contains(&it.file());
        let Some(old) = operand.register().filter(is_numbered) else { continue };
        let (new, mut changed) =
            (Register::new(old.file(), old.first() % REGISTERS, old.count()), instruction);
        let is_set =
            changed.set_operand(index, Operand::from(new).with_flags(operand.flags())).is_ok();
        let again =
            spell::bytes(&changed).and_then(|bytes| gpuisa::decode(changed.target(), &bytes));
        if is_set && again == Ok(changed) && changed.validate().is_ok() {
            instruction = changed;
        }
    }
    instruction
}

fn assemble(target: Target, lines: &[Line], way: Way) -> Result<Vec<u8>, Error> {
    let (mut room, mut tracker) = (vec![0; 1 << 16], Tracker::new(target, Start::Kernel)?);
    let mut asm = Assembler::<LABELS>::new(target, &mut room);
    if way != Way::Plain {
        asm = asm.tracking(&mut tracker)?;
    }
    let labels = (0..LABELS).map(|_| asm.label()).collect::<Result<Vec<_>, _>>()?;
    let is_amd = target.vendor() == Vendor::Amd;
    let sass = |opcode| Builder::new(target, opcode).control(Control::stalling(5));
    for line in lines {
        match *line {
            Line::Plain(instruction) if let Way::Requested { keeps_control } = way => {
                let mut request = Request::of(&instruction);
                request.control = request.control.filter(|_| keeps_control);
                // A refusal leaves the code and the tracker as they were.
                _ = asm.emit_with(request.builder(target), &request.arguments[..]);
                Ok(())
            }
            Line::Plain(instruction) => asm.emit_instruction(&instruction),
            Line::Label(label) => asm.bind(labels[label]),
            Line::Branch { to, is_conditional: true } if is_amd => {
                asm.emit(amd::op::S_CBRANCH_SCC0, labels[to])
            }
            Line::Branch { to, .. } if is_amd => asm.emit(amd::op::S_BRANCH, labels[to]),
            Line::Branch { to, is_conditional } => {
                let guard = if is_conditional { Guard::when(sass::p(0)) } else { Guard::ALWAYS };
                asm.emit_with(sass(sass::op::BRA).guard(guard), labels[to])
            }
        }?;
    }
    if is_amd { asm.emit(amd::op::S_ENDPGM, ()) } else { asm.emit_with(sass(sass::op::EXIT), ()) }?;
    asm.finish().map(|code| code.to_vec())
}
