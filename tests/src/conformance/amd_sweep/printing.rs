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
        reason: "llvm-mc prints a complaint or a range past v255 in place of an operand, and we refuse the bytes or find that they break a rule",
        applies: |case| {
            (case.ours.is_err() || case.is_illegal())
                && case.theirs.text().is_some_and(|text| {
                    text.contains("/*") || text.contains("invalid_") || has_no_such_vgpr(text)
                })
        },
    },
    Class {
        name: "refuses its own text",
        reason: "llvm-mc prints text that it does not assemble; we refuse the bytes, or print what it does assemble",
        applies: |case| {
            case.theirs.text().is_some()
                && case.their_text.bytes().is_none()
                && (case.ours.is_err()
                    || case.our_text_holds()
                    || case.is_illegal()
                    || case.they_print("v_fmac_f16_e64_dpp"))
        },
    },
    Class {
        name: "loses bits",
        reason: "llvm-mc's text assembles to other bytes, and ours to these; or we refuse bytes whose text it assembles to another instruction",
        applies: |case| {
            let Assembled::Instruction { bytes, text, .. } = &case.their_text else { return false };
            let Disassembled::Instruction { text: printed, length, .. } = &case.theirs else {
                return false;
            };
            let is_reserved = |error: &anyhow::Error| {
                error.downcast_ref().is_some_and(|error: &Error| {
                    error.modifier() == Some(DST_UNUSED) || error.kind() == ErrorKind::UnknownOpcode
                })
            };
            let is_another =
                bytes.len() != *length || bytes[3] >> 2 != case.bytes[3] >> 2 || text != printed;
            let is_ours_better = case.our_text.bytes() != Some(bytes)
                && (case.our_text_holds() || case.is_illegal());
            !case.bytes.starts_with(bytes)
                && (is_ours_better
                    || case.ours.as_ref().is_err_and(|error| {
                        is_another || is_reserved(error) || length_of(error) > Some(*length)
                    }))
        },
    },
    Class {
        name: "literals of two lengths",
        reason: "two sources call for one literal at two lengths; llvm-mc prints them, but writes one word where the second calls for two, and cannot read that back",
        applies: |case| {
            case.ours.is_err() && matches!(case.bytes[..2], [0xfe, 0xff] | [0xff, 0xfe])
        },
    },
    Class {
        name: "refuses its own bytes",
        reason: "llvm-mc assembles our text and repeats it, but cannot disassemble the bytes that it has",
        applies: |case| match (&case.ours, &case.our_text) {
            (Ok((instruction, ours)), Assembled::Instruction { text, .. }) => {
                matches!(case.theirs, Disassembled::Invalid | Disassembled::Truncated)
                    && (instruction.ignored_bits() == 0 || ours.ends_with("sc1"))
                    && text == ours
            }
            _ => false,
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
            let is_16_bit = text != whole
                || text.contains(".h")
                || text.starts_with("v_")
                    && text.split(' ').next().is_some_and(|name| name.contains("16"));
            let only_in_true16 =
                case.dialect.names_halves() == Some(false) && case.our_text.bytes().is_none();
            is_16_bit
                && (instruction.ignored_bits() != 0 || only_in_true16)
                && case.theirs.text().is_none_or(|theirs| theirs == whole)
        },
    },
    Class {
        name: "only in VOPD",
        reason: "on this target llvm-mc calls lds_direct, the dot product, or literals of two lengths unsupported in every other format",
        applies: |case| {
            case.ours.is_err()
                && case.they_print("::")
                && (case.they_print("lds_direct")
                    || case.they_print("dot2acc")
                    || case.they_print("lit64"))
        },
    },
    Class {
        name: "only into LDS",
        reason: "on gfx10.1 llvm-mc takes a scratch load without any address only where it goes to LDS",
        applies: |case| {
            case.ours.is_err() && case.they_print("off, off") && case.they_print(" lds")
        },
    },
    Class {
        name: "half of a scaled operation",
        reason: "where the operation has an illegal field, llvm-mc prints the load of its scales alone, and we name the field",
        applies: |case| {
            case.they_print("_ld_scale")
                && case.ours.as_ref().is_err_and(|error| length_of(error) == Some(16))
        },
    },
    Class {
        name: "breaks a rule",
        reason: "decoding does not validate; llvm-mc refuses the bytes, and so does `validate`",
        applies: |case| case.theirs == Disassembled::Invalid && case.is_illegal(),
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

fn length_of(error: &anyhow::Error) -> Option<usize> {
    error.downcast_ref::<Error>()?.length()
}

fn has_no_such_vgpr(text: &str) -> bool {
    let mut lasts = text
        .split(']')
        .filter_map(|part| part.rsplit_once("v[")?.1.split_once(':')?.1.parse().ok());
    lasts.any(|last: u32| last > 255)
}

impl Case {
    fn they_print(&self, part: &str) -> bool {
        self.theirs.text().is_some_and(|text| text.contains(part))
    }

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

/// Where llvm-mc cannot disassemble: it assembles our text to the same bytes, ignored bits aside.
pub fn reassemble(dialect: Dialect, name: &str, words: &[Vec<u8>]) -> Result<Tally> {
    let mut tally = Tally::new(format!("amd-sweep {dialect}: {name} and back"));
    let decoded = words.iter().filter_map(|bytes| gpuisa::decode(dialect.target, bytes).ok());
    let legal: Vec<_> = decoded.filter(|instruction| instruction.validate().is_ok()).collect();
    let texts = legal.iter().map(|instruction| dialect.print_at(instruction, Style::Vendor, 0));
    let texts = texts.collect::<Result<Vec<_>>>()?;
    for ((instruction, text), theirs) in
        legal.iter().zip(&texts).zip(dialect.llvm_mc().assemble(&texts)?)
    {
        let bytes = encode(&instruction.canonical())?;
        match theirs.bytes() == Some(&bytes) {
            true => tally.agree(),
            false => tally.differ(
                &Reassembled { dialect, bytes, text: text.clone(), theirs },
                REASSEMBLY_CLASSES,
            ),
        }
    }
    Ok(tally)
}

struct Reassembled {
    dialect: Dialect,
    bytes: Vec<u8>,
    text: String,
    theirs: Assembled,
}

const REASSEMBLY_CLASSES: &[Class<Reassembled>] = &[Class {
    name: "no spelling",
    reason: "llvm-mc has no text for a literal that is longer or wider than its operand needs, nor for a 16-bit constant in VOP3",
    applies: |case| {
        (case.text.contains("lit") || case.text.starts_with("v_cvt_f32_f16_e64"))
            && case.theirs.bytes().is_none()
    },
}];

impl fmt::Display for Reassembled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { dialect, bytes, text, theirs } = self;
        write!(f, "{dialect} {}\n    ours:   {text}\n    theirs: {theirs}", hex::encode(bytes))
    }
}

pub fn compare(dialect: Dialect, name: &str, words: &[Vec<u8>]) -> Result<Tally> {
    let mut tally = Tally::new(format!("amd-sweep {dialect}: {name}"));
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
        let again = &self.their_text;
        let bytes = hex::encode(&self.bytes);
        write!(
            f,
            "{} {bytes}\n    ours:   {ours}\n    theirs: {theirs}\n    which it assembles to: {again}",
            self.dialect
        )
    }
}
