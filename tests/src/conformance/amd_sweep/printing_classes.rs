//! The ways in which we read bytes otherwise than llvm-mc, each with its proof.

use gpuisa::amd::modifier::DST_UNUSED;
use gpuisa::text::Style;
use gpuisa::{ErrorKind, Instruction, OperandFlags};
use gpuisa_probe::llvm_mc::Disassembled;
use gpuisa_tests::chips::Llvm;
use gpuisa_tests::dialect::{Dialect, encode};

use super::line::Line;
use super::printing::Case;
use super::respelling::{readable_op_sel, with_vgprs};
use crate::tally::{Class, REFUSED};

type Answers = Option<[String; 2]>;

pub fn classes<'a>() -> Vec<Class<Case<'a>>> {
    vec![
        Class {
            name: "crash",
            reason: "a crash becomes a refusal",
            rewrite: |case| {
                (case.theirs == Disassembled::Crashed).then(|| against_refusal(case))?
            },
        },
        Class {
            name: "breaks a rule",
            reason: "decoding does not validate, and an instruction that fails `validate` becomes a refusal",
            rewrite: |case| {
                (case.theirs == Disassembled::Invalid).then(|| against_refusal(case))?
            },
        },
        Class {
            name: "true16 is spelling",
            reason: "both spellings decode alike, where llvm-mc has other opcodes and ignored bits in each; both answers are in the other spelling",
            rewrite: in_other_spelling,
        },
        Class {
            name: "ignored in one spelling",
            reason: "we ignore each bit that llvm-mc ignores in either spelling, and it gets the bytes without them, in true16",
            rewrite: without_ignored_bits,
        },
        Class {
            name: "prints invalid",
            reason: "text with a complaint in place of an operand becomes a refusal",
            rewrite: |case| {
                let text = case.theirs.text()?;
                (text.contains("/*") || text.contains("invalid_target"))
                    .then(|| against_refusal(case))?
            },
        },
        Class {
            name: "refuses its own text",
            reason: "text that llvm-mc prints and no LLVM assembles becomes a refusal",
            rewrite: |case| {
                let answers = Llvm::ALL
                    .map(|llvm| case.witness.assemble(llvm, case.dialect, case.theirs.text()?));
                answers
                    .into_iter()
                    .all(|it| it.is_some_and(|it| it.bytes().is_none()))
                    .then(|| against_refusal(case))?
            },
        },
        Class {
            name: "its assembler knows better",
            reason: "llvm-mc's text does not give these bytes back, or only LLVM 24 has ours, and each answer becomes bytes: ours through an LLVM's assembler",
            rewrite: through_assembler,
        },
        Class {
            name: "since LLVM 22",
            reason: "LLVM 24 or the manuals give these instructions modifiers or unused fields that llvm-mc lacks, and both get the bytes without them",
            rewrite: |case| {
                const KINDS: [&str; 5] = ["_bf16", "prefetch", "atc_probe", "_scale", "tensor_"];
                const MODIFIERS: [&str; 6] = ["clamp", "mul:", "div:", "th:", "scope:", "nv"];
                let true16 = case.dialect.in_true16();
                let line = Line::new(
                    &true16.print_at(&case.ours.ok()?.canonical(), Style::Exact, 0).ok()?,
                );
                KINDS.iter().find(|kind| line.word(0).contains(*kind))?;
                let line = line.map(|_, word| {
                    MODIFIERS.iter().any(|it| word.starts_with(it)).then(String::new)
                });
                let bytes =
                    true16.assemble(&line.to_string()).ok().filter(|bytes| bytes != case.bytes)?;
                let theirs = case.witness.disassemble(true16, &bytes)?;
                Some([true16.disassemble(&bytes, Style::Vendor).ok()?, theirs.text()?.into()])
            },
        },
        Class {
            name: "loses bits",
            reason: "llvm-mc's text gives another text, format, length or dst_unused, or mends a broken rule, and becomes a refusal",
            rewrite: |case| {
                let Disassembled::Instruction { text, length, .. } = &case.theirs else {
                    return None;
                };
                let again = case.witness.assemble(Llvm::V22, case.dialect, text)?;
                let again = again.bytes().filter(|again| !case.bytes.starts_with(again))?;
                let is_retold = case.witness.disassemble(case.dialect, again)?.text() != Some(text);
                let is_another =
                    is_retold || again.len() != *length || again[3] >> 2 != case.bytes[3] >> 2;
                let is_lost = match case.ours {
                    Ok(_) => true,
                    // It reads one literal as both one word and two.
                    Err(_) if matches!(case.bytes, [0xfe, 0xff, ..] | [0xff, 0xfe, ..]) => true,
                    Err(error) => {
                        error.modifier() == Some(DST_UNUSED) || error.length() > Some(*length)
                    }
                };
                (is_another || is_lost).then(|| against_refusal(case))?
            },
        },
        Class {
            name: "prints a code",
            reason: "llvm-mc prints the code of an inline constant in v_fmac_f16 with DPP, and ours becomes that code",
            rewrite: |case| {
                let (true16, bytes) =
                    (case.dialect.in_true16(), encode(&case.ours.ok()?.canonical()).ok()?);
                let line = Line::new(&true16.print_at(&case.ours.ok()?, Style::Vendor, 0).ok()?);
                (line.word(0) == "v_fmac_f16_e64_dpp").then_some(())?;
                let source = line.word(3);
                let constant = source
                    .trim_start_matches("neg(")
                    .trim_start_matches("-|")
                    .trim_matches(['|', ')']);
                let code = u16::from_le_bytes([bytes[5], bytes[6]]) >> 1 & 0x1ff;
                let ours = line.with(3, &source.replace(constant, &format!("{code:#x}")));
                Some([ours.to_string(), case.witness.disassemble(true16, &bytes)?.text()?.into()])
            },
        },
        Class {
            name: "later name",
            reason: "llvm-mc prints a number for a message that LLVM 24 has a name for, and each answer becomes the message's bits",
            rewrite: |case| {
                let ours = case.ours.ok()?.to_string();
                (ours.contains("(MSG_") && !case.theirs.text()?.contains("(MSG_")).then_some(())?;
                let again = case.witness.assemble(Llvm::V24, case.dialect, &ours)?;
                Some([again.bytes()?, case.bytes].map(|bytes| hex::encode(&bytes[..1])))
            },
        },
        Class {
            name: "sc1 with AGPRs",
            reason: "llvm-mc has no sc1 for an f64 atomic that returns to AGPRs, and both get the same with VGPRs",
            rewrite: |case| {
                let (bytes, ours) = with_vgprs(case.bytes, &case.ours.ok()?.to_string())?;
                Some([ours, case.witness.disassemble(case.dialect, &bytes)?.text()?.into()])
            },
        },
        Class {
            name: "half of a scaled operation",
            reason: "where the operation has an illegal field, llvm-mc prints the load of its scales alone, and we get that alone",
            rewrite: |case| {
                let Disassembled::Instruction { text, length, .. } = &case.theirs else {
                    return None;
                };
                (case.ours.err()?.kind() == ErrorKind::IllegalField && *length < case.bytes.len())
                    .then_some(())?;
                Some([
                    case.dialect.disassemble(&case.bytes[..*length], Style::Vendor).ok()?,
                    text.clone(),
                ])
            },
        },
        Class {
            name: "only in one format",
            reason: "llvm-mc takes in VOPD, or for a load into LDS, what it refuses elsewhere on the chip, and gets the plain instruction",
            rewrite: |case| {
                let text = case.theirs.text()?;
                ["lds_direct", "dot2acc", "off, off"].iter().find(|it| text.contains(*it))?;
                let halves = text
                    .split(" :: ")
                    .map(|half| half.replace("v_dual_", "v_").replace(" lds", ""));
                let plain = Vec::from_iter(
                    halves
                        .filter(|half| half != text)
                        .map(|it| case.witness.assemble(Llvm::V22, case.dialect, &it)),
                );
                plain
                    .into_iter()
                    .flatten()
                    .any(|it| it.bytes().is_none())
                    .then(|| against_refusal(case))?
            },
        },
    ]
}

/// Our answer, in which a broken rule counts as a refusal, and a refusal.
fn against_refusal(case: &Case) -> Answers {
    let legal = case.ours.ok().filter(|instruction| instruction.validate().is_ok());
    Some([legal.map_or(REFUSED.into(), |instruction| instruction.to_string()), REFUSED.into()])
}

/// Only where llvm-mc has nothing to say, has no way to show a high half, or leaves out no more than `.l`.
fn in_other_spelling(case: &Case) -> Answers {
    let instruction = case.ours.ok()?;
    let other = Dialect { true16: Some(!case.dialect.names_halves()?), ..case.dialect };
    let ours = other.print_at(&instruction, Style::Vendor, 0).ok()?;
    let has_high = instruction.operands().iter().any(|it| it.flags().contains(OperandFlags::HIGH));
    let has_no_halves = |text: &str| !text.contains(".l") && !text.contains(".h");
    case.theirs
        .text()
        .is_none_or(|text| has_no_halves(text) && (has_high || text == ours))
        .then_some(())?;
    let theirs = case.witness.disassemble(other, case.bytes)?;
    Some([ours, theirs.text()?.into()])
}

/// Only for an operation on halves.
fn without_ignored_bits(case: &Case) -> Answers {
    let instruction = case.ours.ok().filter(|it| it.ignored_bits() != 0)?;
    let mut widths =
        (0..).map_while(|index| instruction.operand_info(index)).map(|info| info.width);
    case.dialect.names_halves().filter(|_| widths.any(|width| width == 16))?;
    let true16 = case.dialect.in_true16();
    let theirs = case.witness.disassemble(true16, &encode(&instruction.canonical()).ok()?)?;
    Some([true16.print_at(&instruction, Style::Vendor, 0).ok()?, theirs.text()?.into()])
}

fn through_assembler(case: &Case) -> Answers {
    let instruction: Instruction = case.ours.ok()?;
    let canonical =
        |bytes: &[u8]| encode(&gpuisa::decode(case.dialect.target, bytes).ok()?.canonical()).ok();
    let assembled = |llvm, dialect, text: &str| {
        Some(case.witness.assemble(llvm, dialect, text)?.bytes().and_then(canonical))
    };
    let (bytes, print) = (canonical(case.bytes)?, |dialect: Dialect| {
        dialect.print_at(&instruction, Style::Vendor, 0).ok()
    });
    let true16 = case.dialect.in_true16();
    // Where llvm-mc lacks a packed operation, only exact text tells its literal from an inline constant.
    let exact = true16.print_at(&instruction.canonical(), Style::Exact, 0).ok()?;
    let is_unknown = case.theirs == Disassembled::Invalid && exact.starts_with("v_pk_");
    let ours = if is_unknown { exact } else { print(true16)? };
    let ours = readable_op_sel(&Line::new(&ours)).to_string();
    let [older, newer] = Llvm::ALL.map(|llvm| assembled(llvm, true16, &ours));
    let gives_them_back = match case.theirs.text() {
        Some(text) => assembled(Llvm::V22, case.dialect, text)?.as_ref() == Some(&bytes),
        None => {
            case.witness.disassemble(case.dialect, &bytes)?.text() == print(case.dialect).as_deref()
        }
    };
    let ours =
        [older.clone()?, newer.clone()?].into_iter().flatten().find(|ours| *ours == bytes)?;
    let is_newer = older == Some(None) && newer.as_ref().is_some_and(Option::is_some);
    (is_newer || !gives_them_back).then(|| [ours, bytes].map(hex::encode))
}
