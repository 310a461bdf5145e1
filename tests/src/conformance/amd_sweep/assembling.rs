//! Text to bytes: where we differ from llvm-mc, and the proof for each class.

use std::fmt;

use anyhow::Result;
use gpuisa::Error;
use gpuisa::text::Style;
use gpuisa_probe::llvm_mc::{Assembled, Disassembled};
use gpuisa_tests::chips;
use gpuisa_tests::dialect::Dialect;

use crate::tally::{Class, Tally};

struct Case {
    line: String,
    /// Whether llvm-mc prints our bytes just as we do.
    reads_ours_alike: bool,
    /// Whether it cannot disassemble them at all.
    refuses_ours: bool,
    ours: Result<Vec<u8>>,
    theirs: Assembled,
    /// What llvm-mc prints for its own bytes.
    their_bytes: Disassembled,
    /// What llvm-mc assembles from our instruction, spelled with `.l` and `.h`.
    in_true16: Assembled,
    /// What llvm-mc assembles from the line itself, where it takes `.l` and `.h`.
    line_in_true16: Assembled,
}

const CLASSES: &[Class<Case>] = &[
    Class {
        name: "crash",
        reason: "llvm-mc crashes",
        applies: |case| case.theirs == Assembled::Crashed,
    },
    Class {
        name: "loses text",
        reason: "llvm-mc's bytes are not, by its own account, what it read; we refuse the line, or make bytes that are",
        applies: |case| {
            let is_inconsistent =
                |echo: &str| case.their_bytes.text() != Some(echo) || echo.contains("/*");
            case.echo().is_some_and(is_inconsistent)
                && (case.ours.is_err() || case.reads_ours_alike || case.refuses_ours)
        },
    },
    Class {
        name: "drops part of the line",
        reason: "numbers are never truncated and nothing is passed over, where llvm-mc repeats the line without what we point at",
        applies: |case| {
            const CAUSES: &[&str] = &[
                "an integer",
                "branch target",
                "a scalar register",
                "out of the operand's range",
                " from ",
                "does not fit",
                "neg, abs, sext",
                "no literal",
                "m0 or an inline",
                "gds must be",
                "cannot have that neg",
                "VGPR or an inline",
                "v_pk_fmac_f16 takes no op_sel",
            ];
            let (Some(echo), Some(culprit)) = (case.echo(), case.culprit()) else { return false };
            let is_mnemonic = case.line.starts_with(culprit);
            let is_dropped = |part| !echo.split([' ', ',']).any(|word| word == part);
            // After a dozen addresses it passes over the last modifier, whatever that is.
            let is_overlong = case.line.matches(", v").count() >= 11;
            case.we_say(CAUSES) && !is_mnemonic && is_dropped(culprit)
                || is_overlong && case.line.rsplit(' ').next().is_some_and(is_dropped)
        },
    },
    Class {
        name: "flushes a float",
        reason: "llvm-mc makes 0 of a float in the literal of s_setreg_imm32_b32 or the SDWA mask of a class test, where it prints that float for our bytes",
        applies: |case| {
            case.echo().is_some()
                && case.line.starts_with("s_setreg_imm32")
                && case.floats().next().is_some()
                || case.reads_ours_alike && case.has(&["_class_f16", "0x3f"])
        },
    },
    Class {
        name: "cannot read its own text",
        reason: "llvm-mc prints our bytes as we do, but refuses that operand, op_sel or hint, or makes the literal inline",
        applies: |case| {
            const SPELLINGS: &[&[&str]] = &[
                &["lit("],
                &["lit32("],
                &["|lit64("],
                &["neg(lit64("],
                &["v_dual", "_f64", "0x"],
                &["v_dual_mov", "neg("],
                &["v_cvt_f32_f16"],
                &["v_cvt_", "f32_fp8", "sext("],
                &["v_cvt_", "f32_bf8", "sext("],
                &["_f64", "|0x"],
                &["_f64", "neg(0x"],
                &["v_fmac_f16", "op_sel"],
                &["v_fmac_f16", ".h"],
                &["v_cndmask_b16", "op_sel"],
                &["v_ldexp_f16", "sext("],
                &["16", "0.15915494"],
                &["v_align", "0.15915494"],
                &["th:0x"],
                &["_class_f16_sdwa", "0x"],
                &["v_dot2_f32", "dpp"],
                &["v_dot2_f32", "row_"],
                &["v_mfma_f64", "0x"],
                &["v_cndmask_b32", "neg("],
                &["buffer", ", scc"],
                &["NT_RETURN", "SCOPE_SYS"],
            ];
            case.reads_ours_alike && SPELLINGS.iter().any(|parts| case.has(parts))
                || case.ours.is_ok() && case.has(&["v_fmac_f16", "_mask"])
                || case.ours.is_ok() && case.has(&["v_fmac_f16", "dpp8"])
                || case.has(&["|lit("]) && case.we_say(&["only one literal", "scalar value"])
        },
    },
    Class {
        name: "only in other formats",
        reason: "llvm-mc takes this way to write an operand in other formats, and makes our bytes of the plain way",
        applies: |case| {
            const SPELLINGS: &[&[&str]] = &[
                &["::", "neg("],
                &["::", "abs("],
                &["::", "|"],
                &["_f64", "0x", "row_share"],
                &["v_ldexp_f16", "0x", "dst_sel"],
                &["v_pk_fmac_f16", "0x", "dst_sel"],
            ];
            let Assembled::Error(message) = &case.theirs else { return false };
            let omits_vcc = case.has(&["v_cmp_", "_mask"]) && !case.line.contains("vcc");
            let spells_twice =
                message.contains("only one unique literal") && case.has(&["-", "0x"]);
            let is_beyond_half = |float: f64| !(6.2e-5..=65504.0).contains(&float.abs());
            let is_wide_bfloat = case.has(&["bf16"]) && case.floats().any(is_beyond_half);
            (omits_vcc
                || spells_twice
                || is_wide_bfloat
                || SPELLINGS.iter().any(|parts| case.has(parts)))
                && case.ours.as_deref().is_ok_and(|ours| case.in_true16.bytes() == Some(ours))
        },
    },
    Class {
        name: "only into LDS",
        reason: "on gfx10.1 llvm-mc takes a scratch load without any address only where it goes to LDS",
        applies: |case| case.ours.is_err() && case.has(&["scratch_load", "off, off", " lds"]),
    },
    Class {
        name: "only in VOPD",
        reason: "on this target llvm-mc calls lds_direct, or the dot product, unsupported in every other format",
        applies: |case| {
            case.ours.is_err() && (case.has(&["::", "lds_direct"]) || case.has(&["::", "dot2acc"]))
        },
    },
    Class {
        name: "true16 is spelling",
        reason: "`v1`, `v1.l` and `v1.h` always parse, in any mix, to the bytes of llvm-mc's true16 spelling",
        applies: |case| {
            let gives_ours = |theirs: &Assembled| {
                theirs.bytes().is_some() && theirs.bytes() == case.ours.as_deref().ok()
            };
            let has_halves =
                |text: &str| [".l", ".h", "op_sel"].iter().any(|mark| text.contains(mark));
            let respelled_has_halves =
                matches!(&case.in_true16, Assembled::Instruction { text, .. } if has_halves(text));
            (has_halves(&case.line)
                || respelled_has_halves
                || case.line.starts_with("v_mov_b16")
                || case.line.starts_with("v_swap_b16"))
                && case.theirs.bytes().is_none()
                && (gives_ours(&case.in_true16)
                    || gives_ours(&case.line_in_true16)
                    || case.line.starts_with("v_mov_b16")
                        && case.reads_ours_alike
                        && matches!(&case.theirs, Assembled::Error(message) if message.contains("instruction not supported")))
        },
    },
];

impl Case {
    /// The line as llvm-mc repeats it, if it takes it.
    fn echo(&self) -> Option<&str> {
        match &self.theirs {
            Assembled::Instruction { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The part of the line that our error points at.
    fn culprit(&self) -> Option<&str> {
        self.line.get(self.ours.as_ref().err()?.downcast_ref::<Error>()?.span()?)
    }

    fn floats(&self) -> impl Iterator<Item = f64> {
        let words = self.line.split([' ', ',', '|', '(', ')']);
        words.filter(|word| word.contains(['.', 'e'])).filter_map(|word| word.parse().ok())
    }

    fn has(&self, parts: &[&str]) -> bool {
        parts.iter().all(|part| self.line.contains(part))
    }

    /// Whether we refuse the line for one of these causes.
    fn we_say(&self, causes: &[&str]) -> bool {
        self.ours
            .as_ref()
            .is_err_and(|error| causes.iter().any(|cause| error.to_string().contains(cause)))
    }
}

pub fn compare(dialect: Dialect, lines: &[String]) -> Result<Tally> {
    let mut tally = Tally::new(format!("amd-sweep {dialect}: text to bytes"));
    let llvm_mc = dialect.llvm_mc();
    let mut differing = Vec::new();
    for (line, theirs) in lines.iter().zip(llvm_mc.assemble(lines)?) {
        let ours = dialect.assemble(line);
        if ours.as_deref().ok() == theirs.bytes() && theirs != Assembled::Crashed {
            tally.agree();
        } else {
            differing.push((line.clone(), ours, theirs));
        }
    }
    let true16 = Dialect { true16: dialect.names_halves().map(|_| true), ..dialect };
    let (mut lines, mut our_bytes, mut their_bytes, mut respelled) =
        (vec![], vec![], vec![], vec![]);
    for (line, ours, theirs) in &differing {
        let bytes = ours.as_deref().unwrap_or_default();
        lines.push(line);
        our_bytes.push(bytes);
        their_bytes.push(theirs.bytes().unwrap_or_default());
        respelled.push(true16.disassemble(bytes, Style::Vendor).unwrap_or_default());
    }
    // Where llvm-mc cannot disassemble, the check of the other direction vouches for our own text.
    let disassemble =
        |dialect: Dialect, inputs: &[&[u8]]| match chips::llvm_disassembles(dialect.target) {
            true => dialect.llvm_mc().disassemble(inputs),
            false => Ok(inputs.iter().map(|bytes| our_reading(dialect, bytes)).collect()),
        };
    let their_bytes = disassemble(dialect, &their_bytes)?;
    let llvm_mc = true16.llvm_mc();
    let (our_bytes, in_true16, line_in_true16) = (
        disassemble(true16, &our_bytes)?,
        llvm_mc.assemble(&respelled)?,
        llvm_mc.assemble(&lines)?,
    );
    for (index, (line, ours, theirs)) in differing.into_iter().enumerate() {
        let case = Case {
            line,
            ours,
            theirs,
            reads_ours_alike: our_bytes[index].text() == Some(&respelled[index]),
            refuses_ours: our_bytes[index] == Disassembled::Invalid,
            their_bytes: their_bytes[index].clone(),
            in_true16: in_true16[index].clone(),
            line_in_true16: line_in_true16[index].clone(),
        };
        tally.differ(&case, CLASSES);
    }
    Ok(tally)
}

fn our_reading(dialect: Dialect, bytes: &[u8]) -> Disassembled {
    match dialect.disassemble(bytes, Style::Vendor) {
        Ok(text) => Disassembled::Instruction { text, length: bytes.len(), warned: false },
        Err(_) => Disassembled::Invalid,
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ours = self.ours.as_ref().map_or_else(|error| format!("error: {error}"), hex::encode);
        let theirs = match &self.theirs {
            Assembled::Instruction { bytes, .. } => {
                format!("{} {}", hex::encode(bytes), self.their_bytes.text().unwrap_or(""))
            }
            Assembled::Error(message) => format!("error: {message}"),
            other => format!("{other:?}"),
        };
        write!(f, "{}\n    ours:   {ours}\n    theirs: {theirs}", self.line)
    }
}
