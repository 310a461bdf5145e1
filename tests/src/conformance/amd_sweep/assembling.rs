//! Text to bytes: where we differ from llvm-mc, and the proof for each class.

use std::fmt;

use anyhow::Result;
use gpuisa::text::Style;
use gpuisa_probe::llvm_mc::{Assembled, Disassembled};
use gpuisa_tests::dialect::Dialect;

use crate::tally::{Class, Tally};

struct Case {
    line: String,
    ours: Result<Vec<u8>>,
    theirs: Assembled,
    /// What llvm-mc prints for its own bytes.
    their_bytes: Disassembled,
    /// What llvm-mc assembles from our instruction, spelled with `.l` and `.h`.
    in_true16: Assembled,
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
        name: "true16 is spelling",
        reason: "`v1`, `v1.l` and `v1.h` always parse, in any mix, to the bytes of llvm-mc's true16 spelling",
        applies: |case| {
            matches!(&case.in_true16, Assembled::Instruction { bytes, text, .. }
                if case.ours.as_ref().is_ok_and(|ours| ours == bytes) && (text.contains(".l") || text.contains(".h")))
                && case.theirs.bytes().is_none()
        },
    },
];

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
    let their_bytes: Vec<_> =
        differing.iter().map(|(.., theirs)| theirs.bytes().unwrap_or(&[0; 4])).collect();
    let true16 = Dialect { true16: dialect.true16.map(|_| true), ..dialect };
    let respell = |bytes: &Vec<u8>| true16.disassemble(bytes, Style::Vendor).ok();
    let respelled: Vec<_> = differing
        .iter()
        .map(|(_, ours, _)| ours.as_ref().ok().and_then(respell).unwrap_or_default())
        .collect();
    let proofs =
        llvm_mc.disassemble(&their_bytes)?.into_iter().zip(true16.llvm_mc().assemble(&respelled)?);
    for ((line, ours, theirs), (their_bytes, in_true16)) in differing.into_iter().zip(proofs) {
        tally.differ(&Case { line, ours, theirs, their_bytes, in_true16 }, CLASSES);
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
