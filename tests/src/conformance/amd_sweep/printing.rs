//! Bytes to text: where we differ from llvm-mc, and the proof for each class.

use std::fmt;

use anyhow::Result;
use gpuisa::amd::modifier::DST_UNUSED;
use gpuisa::text::Style;
use gpuisa::{Error, ErrorKind, Instruction, OperandFlags};
use gpuisa_probe::llvm_mc::{Assembled, Disassembled};
use gpuisa_tests::dialect::{Dialect, encode};

use crate::tally::{Class, Tally};

struct Case {
    dialect: Dialect,
    bytes: Vec<u8>,
    ours: Result<(Instruction, String)>,
    theirs: Disassembled,
    /// What llvm-mc assembles from its own text, and from ours.
    their_text: Assembled,
    our_text: Assembled,
}

const CLASSES: &[Class<Case>] = &[
    Class {
        name: "crash",
        reason: "llvm-mc crashes",
        applies: |case| case.theirs == Disassembled::Crashed,
    },
    Class {
        name: "prints invalid",
        reason: "llvm-mc prints a complaint in place of an operand, and we refuse the bytes",
        applies: |case| {
            case.ours.is_err()
                && case
                    .theirs
                    .text()
                    .is_some_and(|text| text.contains("/*") || text.contains("invalid_"))
        },
    },
    Class {
        name: "refuses its own text",
        reason: "llvm-mc prints text that it does not assemble; we refuse the bytes, or print what it does assemble",
        applies: |case| {
            case.theirs.text().is_some()
                && case.their_text.bytes().is_none()
                && (case.ours.is_err() || case.our_text_holds() || case.is_illegal())
        },
    },
    Class {
        name: "loses bits",
        reason: "llvm-mc's text assembles to other bytes, and ours to these; or it reads a reserved dst_unused or opcode as another",
        applies: |case| {
            let reserved = |error: &anyhow::Error| {
                error.downcast_ref().is_some_and(|error: &Error| {
                    error.modifier() == Some(DST_UNUSED) || error.kind() == ErrorKind::UnknownOpcode
                })
            };
            let disagrees =
                case.their_text.bytes().is_some_and(|bytes| !case.bytes.starts_with(bytes));
            // It takes a bad SDWA or DPP word for the next instruction.
            let drops_a_word = case.ours.is_err()
                && matches!(&case.theirs, Disassembled::Instruction { text, length: 4, .. } if text == "v_nop");
            let is_ours_better = case.our_text.bytes() != case.their_text.bytes()
                && (case.our_text_holds() || case.is_illegal());
            disagrees && (is_ours_better || case.ours.as_ref().is_err_and(reserved) || drops_a_word)
        },
    },
    Class {
        name: "true16 is spelling",
        reason: "both spellings decode alike, where llvm-mc has other opcodes and ignored bits in each, and so drops `.l` or refuses",
        applies: |case| {
            let Ok((instruction, _)) = &case.ours else { return false };
            let true16 = Dialect { true16: Some(true), ..case.dialect };
            let text = true16.print_at(instruction, Style::Vendor, 0).unwrap_or_default();
            let whole = text.replace(".l", "");
            let is_16_bit = text
                .split(' ')
                .next()
                .is_some_and(|name| name.starts_with("v_") && name.contains("16"));
            let only_in_true16 =
                case.dialect.true16 == Some(false) && case.our_text.bytes().is_none();
            is_16_bit
                && (instruction.ignored_bits() != 0 || only_in_true16)
                && case.theirs.text().is_none_or(|theirs| theirs == whole)
        },
    },
    Class {
        name: "lds_direct in VOPD",
        reason: "on this target llvm-mc calls lds_direct unsupported in every other format",
        applies: |case| {
            case.ours.is_err()
                && case
                    .theirs
                    .text()
                    .is_some_and(|text| text.contains("::") && text.contains("lds_direct"))
        },
    },
    Class {
        name: "high halves",
        reason: "high halves always decode, where llvm-mc's spelling without `.h` loses them",
        applies: |case| {
            let has_high = |(instruction, _): &(Instruction, _)| {
                instruction
                    .operands()
                    .iter()
                    .any(|operand| operand.flags().contains(OperandFlags::HIGH))
            };
            case.ours.as_ref().is_ok_and(has_high)
                && case
                    .theirs
                    .text()
                    .is_none_or(|text| !text.contains(".l") && !text.contains(".h"))
        },
    },
];

impl Case {
    fn is_illegal(&self) -> bool {
        self.ours.as_ref().is_ok_and(|(instruction, _)| instruction.validate().is_err())
    }

    /// Whether llvm-mc assembles our text to the bytes, ignored bits aside.
    fn our_text_holds(&self) -> bool {
        let canonical = self
            .ours
            .as_ref()
            .ok()
            .and_then(|(instruction, _)| encode(&instruction.canonical()).ok());
        canonical.is_some() && canonical.as_deref() == self.our_text.bytes()
    }
}

pub fn compare(dialect: Dialect, words: &[Vec<u8>]) -> Result<Tally> {
    let mut tally = Tally::new(format!("amd-sweep {dialect}: bytes to text"));
    let llvm_mc = dialect.llvm_mc();
    let mut differing = Vec::new();
    for (bytes, theirs) in words.iter().zip(llvm_mc.disassemble(words)?) {
        let ours = gpuisa::decode(dialect.target, bytes).map_err(Into::into);
        let ours = ours.and_then(|instruction| {
            Ok((instruction, dialect.print_at(&instruction, Style::Vendor, 0)?))
        });
        match (&ours, &theirs) {
            (Ok((instruction, ours)), Disassembled::Instruction { text, length, .. })
                if ours == text && instruction.length() == *length =>
            {
                tally.agree()
            }
            (Err(_), Disassembled::Invalid | Disassembled::Truncated) => tally.agree(),
            _ => differing.push((bytes.clone(), ours, theirs)),
        }
    }
    let theirs: Vec<_> = differing.iter().map(|(.., theirs)| theirs.text().unwrap_or("")).collect();
    let ours: Vec<_> =
        differing.iter().map(|(_, ours, _)| ours.as_ref().map_or("", |(_, text)| text)).collect();
    let assembled = llvm_mc.assemble(&theirs)?.into_iter().zip(llvm_mc.assemble(&ours)?);
    for ((bytes, ours, theirs), (their_text, our_text)) in differing.into_iter().zip(assembled) {
        tally.differ(&Case { dialect, bytes, ours, theirs, their_text, our_text }, CLASSES);
    }
    Ok(tally)
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ours = self
            .ours
            .as_ref()
            .map_or_else(|error| format!("error: {error}"), |(_, text)| text.clone());
        let theirs = self.theirs.text().map_or_else(|| format!("{:?}", self.theirs), str::to_owned);
        let again = match &self.their_text {
            Assembled::Error(message) => message.clone(),
            other => other.bytes().map(hex::encode).unwrap_or_default(),
        };
        let bytes = hex::encode(&self.bytes);
        write!(
            f,
            "{} {bytes}\n    ours:   {ours}\n    theirs: {theirs}\n    which it assembles to: {again}",
            self.dialect
        )
    }
}
