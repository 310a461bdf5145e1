//! Each instruction behind each: the checker must ask for what llc puts in between, and the mender give no less.

use std::fmt;

use anyhow::Result;
use arbitrary::Unstructured;
use gpuisa::amd::{WaitCounts, op};
use gpuisa::hazard::{ByVendor, Kind, Start, Tracker};
use gpuisa::text::Parser;
use gpuisa::{
    Argument, Assembler, Instruction, Register, RegisterFile, Target, Value, WaveSize, build,
};
use gpuisa_program::model::spell;
use gpuisa_tests::chips;

use super::classes;
use super::llc::{self, Body};
use crate::Options;
use crate::tally::Tally;

const LINES: &str = include_str!("../../../kernels/pairs.txt");
/// The quick form takes one pair in so many, on these chips.
const QUICK: (usize, [Target; 2]) = (23, [Target::GFX950, Target::GFX1100]);

/// What stands between two instructions. Behind a wait, the rest is not counted.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub has_wait: bool,
    pub instructions: usize,
    pub states: usize,
}

pub struct Pair {
    pub target: Target,
    pub first: String,
    pub second: String,
    /// The name and the source of the checker's rule.
    pub rule: [&'static str; 2],
    pub checker: Need,
    pub mender: Need,
    pub llc: Need,
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let chips =
        chips::DISTINCT.into_iter().filter(|&it| chips::llvm_disassembles(it) && options.wants(it));
    let wide = [Target::GFX1010, Target::GFX1100].into_iter().filter(|&it| options.wants(it));
    let targets = chips.chain(wide.flat_map(|it| it.with_wave_size(WaveSize::Wave64)));
    let (stride, targets) = match options.quick {
        true => (QUICK.0, QUICK.1.into()),
        false => (options.stride.map_or(1, usize::from), Vec::from_iter(targets)),
    };
    targets.into_iter().map(|target| check_target(target, stride)).collect()
}

fn check_target(target: Target, stride: usize) -> Result<Tally> {
    let parse = |line: &str| {
        let parts = line
            .trim_start_matches('*')
            .split('|')
            .map(|text| Parser::new(target).parse(text.trim()));
        Some((
            line.starts_with('*'),
            parts.map(|it| Some(it.ok()?.instruction)).collect::<Option<Vec<_>>>()?,
        ))
    };
    let lines =
        Vec::from_iter(LINES.lines().filter(|line| line.starts_with([' ', '*'])).filter_map(parse));
    let (matrices, mut pairs) = (llc::known(target, matrices(target))?, Vec::new());
    for (meets_matrices, first) in &lines {
        pairs.extend(lines.iter().filter_map(|(_, second)| {
            Some((&first[..], <&[_; 1]>::try_from(&second[..]).ok()?[0]))
        }));
        for matrix in matrices.chunks(1).filter(|_| *meets_matrices) {
            pairs.extend([(matrix, first[0]), (first, matrix[0])]);
        }
    }
    pairs.extend(matrices.chunks(1).map(|matrix| (matrix, matrix[0])));
    let pairs = Vec::from_iter(pairs.into_iter().step_by(stride));

    let start = WaitCounts::ALL.instructions(target).collect::<Result<Vec<_>, _>>()?;
    let bodies =
        pairs.iter().map(|(first, second)| Body::of_line([first, &[*second][..]].concat()));
    let mut tally = Tally::new(format!("hazards-amd-pairs {target:?}"));
    for ((first, second), gaps) in pairs.iter().zip(llc::gaps(target, &Vec::from_iter(bodies))?) {
        let theirs =
            gaps.iter().find(|gap| gap.index == first.len()).map_or(&[][..], |gap| &gap.theirs);
        let earlier = [&start[..], first].concat();
        let (rule, checker) = checked(&earlier, second)?;
        let text = |code: &[Instruction]| {
            Vec::from_iter(code.iter().map(Instruction::to_string)).join(" | ")
        };
        let (mender, llc) = (mended(&earlier, second)?, Need::of(theirs.iter().cloned()));
        let pair = Pair {
            target,
            first: text(first),
            second: second.to_string(),
            rule,
            checker,
            mender,
            llc,
        };
        if checker == llc && mender >= llc {
            tally.agree()
        } else {
            tally.differ(&pair, classes::PAIRS)
        }
    }
    Ok(tally)
}

/// One of each matrix opcode, that sums into `v0` or `a0` from `v40` and `v56`.
fn matrices(target: Target) -> Vec<Instruction> {
    let is_matrix = |name: &str| {
        ["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"].iter().any(|it| name.starts_with(it))
    };
    let example = |form: gpuisa::Form| {
        let plain = form.arbitrary_instruction(&mut Unstructured::new(&[])).ok()?;
        let width = |index| (plain.operand_info(index).map_or(32, |it| it.width) / 32) as u8;
        let operands = |sums| {
            let addend = if width(3) == width(0) { (sums, 0) } else { (RegisterFile::V, 72) };
            let places = [(sums, 0), (RegisterFile::V, 40), (RegisterFile::V, 56), addend];
            let places = places
                .into_iter()
                .chain([74, 76].map(|it| (RegisterFile::V, it)))
                .take(plain.operand_count());
            Vec::from_iter(places.enumerate().map(|(index, (file, first))| {
                Argument::from(Register::new(file, first, width(index)))
            }))
        };
        [RegisterFile::V, RegisterFile::A]
            .into_iter()
            .find_map(|sums| build(target, form.opcode(), &operands(sums)[..]).ok())
    };
    let forms = target
        .forms()
        .filter(|form| target.mnemonic(form.opcode()).is_some_and(|it| is_matrix(&it.to_string())));
    forms.filter_map(example).collect()
}

fn checked(earlier: &[Instruction], last: &Instruction) -> Result<([&'static str; 2], Need)> {
    let (mut tracker, mut hazards) = (Tracker::new(last.target(), Start::Function)?, Vec::new());
    earlier.iter().for_each(|it| tracker.step(it, 0, drop));
    tracker.step(last, 0, |hazard| hazards.push(hazard));
    let total =
        |kind| hazards.iter().filter(|it| it.kind == kind).map(|it| usize::from(it.amount)).sum();
    let need = match hazards.iter().any(|it| it.kind == Kind::Wait) {
        true => Need::WAIT,
        false => Need {
            has_wait: false,
            instructions: total(Kind::Erratum),
            states: total(Kind::WaitStates),
        },
    };
    let rule = match (&tracker.vendor, hazards.first()) {
        (ByVendor::Amd(tracker), Some(hazard)) => tracker.explain(hazard).unwrap_or_default().0,
        _ => ["no rule", ""],
    };
    Ok((rule, need))
}

fn mended(earlier: &[Instruction], last: &Instruction) -> Result<Need> {
    let (target, mut code) = (last.target(), [0; 1024]);
    let mut tracker = Tracker::new(target, Start::Function)?;
    let mut asm = Assembler::<0>::new(target, &mut code).tracking(&mut tracker)?;
    let written = earlier.iter().try_for_each(|it| asm.emit_instruction(it)).map(|()| asm.length());
    // To refuse is safer than any cure.
    let Ok(start) = written.and_then(|start| asm.emit_instruction(last).map(|()| start)) else {
        return Ok(Need::WAIT);
    };
    let code = asm.finish()?;
    let part =
        gpuisa_program::model::Part::new(target, 0, &code[start..code.len() - last.length()]);
    Ok(Need::of(part.items().filter_map(|it| it.decoded.ok()).map(|it| {
        match it.operand(0).map(|it| it.value()) {
            Some(Value::Immediate(count)) if it.opcode() == op::S_NOP => format!("S_NOP {count}"),
            _ => spell::mnemonic(&it).to_uppercase(),
        }
    })))
}

impl Need {
    pub const WAIT: Self = Self { has_wait: true, instructions: 0, states: 0 };

    fn of(cures: impl Iterator<Item = String>) -> Self {
        cures.fold(Self::default(), |need, cure| {
            match cure.strip_prefix("S_NOP ").map(str::parse::<usize>) {
                _ if need.has_wait || cure.starts_with("S_WAIT") => Self::WAIT,
                Some(Ok(more)) => Self { states: need.states + more + 1, ..need },
                _ => Self { instructions: need.instructions + 1, ..need },
            }
        })
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::WAIT => f.write_str("a wait"),
            Self { instructions, states, .. } => {
                write!(f, "{instructions} instructions and {states} wait states")
            }
        }
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { first, second, rule: [rule, _], checker, mender, llc, .. } = self;
        write!(
            f,
            "{first}, then {second}\n    checker: {checker} ({rule})\n    mender:  {mender}\n    llc:     {llc}"
        )
    }
}
