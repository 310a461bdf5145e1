//! Text to bytes, against each version of LLVM.

use std::fmt;

use anyhow::Result;
use gpuisa::{Error, Instruction};
use gpuisa_probe::llvm_mc::Assembled;
use gpuisa_tests::chips::Llvm;
use gpuisa_tests::dialect::{Dialect, encode};

use super::assembling_classes::classes;
use super::witness::Witness;
use crate::tally::{REFUSED, Tally};

/// A line that we assemble otherwise than `llvm` does.
pub struct Case<'a> {
    pub witness: &'a Witness,
    pub llvm: Llvm,
    pub dialect: Dialect,
    pub line: &'a str,
    pub ours: &'a Result<Vec<u8>>,
    pub theirs: &'a Assembled,
    /// What the other version makes of the line, if it knows the chip.
    pub other: Option<&'a Assembled>,
}

impl Case<'_> {
    /// What we have made of the line.
    pub fn instruction(&self) -> Option<Instruction> {
        gpuisa::decode(self.dialect.target, self.ours.as_ref().ok()?).ok()
    }

    /// Why we refuse it.
    pub fn error(&self) -> Option<&Error> {
        self.ours.as_ref().err()?.downcast_ref()
    }

    /// Bytes as an answer. Unused fields are filled as LLVM 22 fills them.
    pub fn answer(&self, bytes: &[u8]) -> String {
        let whole =
            gpuisa::decode(self.dialect.target, bytes).ok().filter(|it| it.length() == bytes.len());
        let filled = whole.and_then(|instruction| encode(&instruction.canonical()).ok());
        hex::encode(filled.as_deref().unwrap_or(bytes))
    }

    pub fn our_answer(&self) -> String {
        self.ours.as_ref().map_or(REFUSED.into(), |bytes| self.answer(bytes))
    }

    pub fn our_answer_to(&self, line: &str) -> String {
        self.dialect.assemble(line).map_or(REFUSED.into(), |bytes| self.answer(&bytes))
    }

    pub fn ours_and(&self, theirs: &Assembled) -> [String; 2] {
        [self.our_answer(), theirs.bytes().map_or(REFUSED.into(), |bytes| self.answer(bytes))]
    }

    /// What this version of LLVM makes of another line or, if it refuses that, the later one.
    pub fn their_answer(&self, dialect: Dialect, line: &str) -> Option<String> {
        let mut answer = self.witness.assemble(self.llvm, dialect, line)?;
        if answer.bytes().is_none() {
            answer = self.witness.assemble(Llvm::V24, dialect, line)?;
        }
        let [_, theirs] = self.ours_and(&answer);
        Some(theirs)
    }

    pub fn their_bytes(&self, dialect: Dialect, line: &str) -> Option<String> {
        self.their_answer(dialect, line).filter(|answer| answer != REFUSED)
    }
}

/// Each version of LLVM must assemble each line as we do.
pub fn compare(dialect: Dialect, name: &str, lines: &[String]) -> Result<Vec<Tally>> {
    let ours = Vec::from_iter(lines.iter().map(|line| dialect.assemble(line)));
    let witness = &Witness::default();
    let versions = Llvm::ALL.into_iter().filter(|llvm| llvm.knows(dialect.target));
    let answers = versions.map(|llvm| Ok((llvm, dialect.ask(llvm, lines)?)));
    let answers = answers.collect::<Result<Vec<_>>>()?;
    let mut tallies = Vec::new();
    for &(llvm, ref theirs) in &answers {
        let others = answers.iter().find(|(other, _)| *other != llvm);
        let mut tally = Tally::new(format!("amd-sweep {dialect}: {name}, {llvm}"));
        let mut cases = Vec::new();
        for (index, ((line, ours), theirs)) in lines.iter().zip(&ours).zip(theirs).enumerate() {
            if ours.as_deref().ok() == theirs.bytes() && *theirs != Assembled::Crashed {
                tally.agree();
            } else {
                let other = others.map(|(_, answers)| &answers[index]);
                cases.push(Case { witness, llvm, dialect, line, ours, theirs, other });
            }
        }
        witness.sort(&mut tally, &cases, &classes())?;
        tallies.push(tally);
    }
    Ok(tallies)
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ours = self.ours.as_ref().map_or_else(|error| format!("error: {error}"), hex::encode);
        write!(f, "{}\n    ours:   {ours}\n    theirs: {}", self.line, self.theirs)?;
        self.other.map_or(Ok(()), |other| write!(f, "\n    the other LLVM: {other}"))
    }
}
