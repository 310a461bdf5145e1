//! Text to bytes: where we differ from llvm-mc, and the proof for each class.

use std::fmt;

use anyhow::Result;
use gpuisa::text::Style;
use gpuisa_probe::llvm_mc::{Assembled, Disassembled};
use gpuisa_tests::dialect::Dialect;

use crate::tally::{Class, Tally};

struct Case {
    line: String,
    /// Whether llvm-mc prints our bytes just as we do.
    reads_ours_alike: bool,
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
        reason: "we refuse a line whose bytes from llvm-mc are not, by its own account, what it read",
        applies: |case| {
            case.ours.is_err()
                && matches!(&case.theirs, Assembled::Instruction { text, .. } if case.their_bytes.text() != Some(text))
        },
    },
    Class {
        name: "truncates",
        reason: "numbers are never truncated, where llvm-mc keeps the low bits of one or flushes it to 0",
        applies: |case| {
            let is_float = |word: &str| word.contains(['.', 'e']) && word.parse::<f64>().is_ok();
            let is_integer_field =
                case.line.starts_with("s_") || case.line.starts_with("v_ldexp_f16");
            let float_is_cut = case.line.split([' ', ',', '(', ')', '|']).any(is_float)
                && (case.we_say(&[
                    "an integer",
                    "branch target",
                    "a scalar register",
                    "out of the operand's range",
                ]) || case.line.starts_with("s_setreg_imm32"));
            let integer_is_cut = is_integer_field && case.we_say(&[" from ", "does not fit"]);
            case.theirs.bytes().is_some() && (float_is_cut || integer_is_cut)
        },
    },
    Class {
        name: "cannot read its own text",
        reason: "llvm-mc prints our bytes as we do, but refuses that operand or op_sel, or makes the literal inline",
        applies: |case| {
            const SPELLINGS: &[&[&str]] = &[
                &["lit("],
                &["_f64", "|0x"],
                &["_f64", "neg(0x"],
                &["v_fmac_f16", "op_sel"],
                &["v_fmac_f16", ".h"],
                &["v_cndmask_b16", "op_sel"],
                &["16", "0.15915494"],
                &["v_align", "0.15915494"],
                &["scc", "tfe"],
            ];
            case.reads_ours_alike && SPELLINGS.iter().any(|parts| case.has(parts))
                || case.has(&["|lit("]) && case.we_say(&["only one literal"])
        },
    },
    Class {
        name: "lds_direct in VOPD",
        reason: "on this target llvm-mc calls lds_direct unsupported in every other format",
        applies: |case| {
            case.ours.is_err() && case.line.contains("::") && case.line.contains("lds_direct")
        },
    },
    Class {
        name: "overrides the line",
        reason: "llvm-mc sets gds though the line says nogds",
        applies: |case| {
            case.ours.is_err()
                && case.line.ends_with(" nogds")
                && case.their_bytes.text().is_some_and(|text| text.ends_with(" gds"))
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
    let true16 = Dialect { true16: dialect.true16.map(|_| true), ..dialect };
    let (mut lines, mut our_bytes, mut their_bytes, mut respelled) =
        (vec![], vec![], vec![], vec![]);
    for (line, ours, theirs) in &differing {
        let bytes = ours.as_deref().unwrap_or_default();
        lines.push(line);
        our_bytes.push(bytes);
        their_bytes.push(theirs.bytes().unwrap_or_default());
        respelled.push(true16.disassemble(bytes, Style::Vendor).unwrap_or_default());
    }
    let their_bytes = llvm_mc.disassemble(&their_bytes)?;
    let llvm_mc = true16.llvm_mc();
    let (our_bytes, in_true16, line_in_true16) = (
        llvm_mc.disassemble(&our_bytes)?,
        llvm_mc.assemble(&respelled)?,
        llvm_mc.assemble(&lines)?,
    );
    for (index, (line, ours, theirs)) in differing.into_iter().enumerate() {
        let case = Case {
            line,
            ours,
            theirs,
            reads_ours_alike: our_bytes[index].text() == Some(&respelled[index]),
            their_bytes: their_bytes[index].clone(),
            in_true16: in_true16[index].clone(),
            line_in_true16: line_in_true16[index].clone(),
        };
        tally.differ(&case, CLASSES);
    }
    Ok(tally)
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
