//! Bytes to text: against llvm-mc's disassembler, or back through an assembler where it has none.

use std::fmt;

use anyhow::Result;
use gpuisa::text::Style;
use gpuisa::{Error, Instruction};
use gpuisa_probe::llvm_mc::Disassembled;
use gpuisa_tests::dialect::Dialect;

use super::printing_classes::classes;
use super::witness::Witness;
use super::words::with_bytes_to_spare;
use crate::tally::Tally;

/// Bytes that we read otherwise than llvm-mc does.
pub struct Case<'a> {
    pub witness: &'a Witness,
    pub dialect: Dialect,
    pub bytes: &'a [u8],
    pub ours: Result<Instruction, Error>,
    pub theirs: Disassembled,
}

pub fn compare(dialect: Dialect, name: &str, words: &[Vec<u8>]) -> Result<Tally> {
    let mut tally = Tally::new(format!("amd-sweep {dialect}: {name}"));
    let (witness, mut cases) = (&Witness::default(), Vec::new());
    for (bytes, theirs) in words.iter().zip(dialect.llvm_mc().disassemble(words)?) {
        let decode = |bytes: &[u8]| gpuisa::decode(dialect.target, bytes);
        let exact = match theirs {
            Disassembled::Instruction { length, .. } => &bytes[..length],
            _ => bytes,
        };
        let ours = decode(bytes);
        // An instruction at the very end of its input takes other paths through the decoder.
        let is_alike = || decode(exact) == ours && decode(&with_bytes_to_spare(bytes)) == ours;
        let agrees = match (&ours, &theirs) {
            (Ok(ours), Disassembled::Instruction { text, length, .. }) => {
                dialect.print_at(ours, Style::Vendor, 0)? == *text && ours.length() == *length
            }
            (ours, theirs) => {
                ours.is_err() && matches!(theirs, Disassembled::Invalid | Disassembled::Truncated)
            }
        };
        let case = Case { witness, dialect, bytes, ours, theirs };
        match agrees {
            true if ours.is_ok() && !is_alike() => {
                tally.differences.push(format!("{case}\n    but not whatever bytes follow"))
            }
            true => tally.agree(),
            false => cases.push(case),
        }
    }
    witness.sort(&mut tally, &cases, &classes())?;
    Ok(tally)
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let print = |ours| self.dialect.print_at(ours, Style::Exact, 0).unwrap_or_default();
        let ours = self.ours.as_ref().map_or_else(|error| format!("error: {error}"), print);
        let theirs = self.theirs.text().map_or_else(|| format!("{:?}", self.theirs), str::to_owned);
        write!(f, "{}\n    ours:   {ours}\n    theirs: {theirs}", hex::encode(self.bytes))
    }
}
