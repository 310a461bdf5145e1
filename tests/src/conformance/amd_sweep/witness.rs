//! LLVM's answers to what a class asks about a case. One process answers thousands of questions at once, so
//! a question is first only noted, and the class is asked again when the answers are in.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use anyhow::Result;
use gpuisa_probe::llvm_mc::{Assembled, Disassembled};
use gpuisa_tests::chips::{self, Llvm};
use gpuisa_tests::dialect::Dialect;

use crate::tally::{Class, Tally};

#[derive(Default)]
pub struct Witness {
    lines: Answers<(Llvm, Dialect), String, Assembled>,
    words: Answers<Dialect, Vec<u8>, Disassembled>,
}

impl Witness {
    /// `None` until the answer is in, and if that version lacks the chip.
    pub fn assemble(&self, llvm: Llvm, dialect: Dialect, line: &str) -> Option<Assembled> {
        llvm.knows(dialect.target).then(|| self.lines.get((llvm, dialect), line.into()))?
    }

    /// `None` until the answer is in, and if LLVM cannot disassemble for the chip.
    pub fn disassemble(&self, dialect: Dialect, bytes: &[u8]) -> Option<Disassembled> {
        chips::llvm_disassembles(dialect.target).then(|| self.words.get(dialect, bytes.into()))?
    }

    /// Counts each case under the first class that holds it, or else as a failure.
    pub fn sort<Case: Display>(
        &self,
        tally: &mut Tally,
        cases: &[Case],
        classes: &[Class<Case>],
    ) -> Result<()> {
        let mut open = Vec::from_iter(cases);
        for class in classes {
            loop {
                open.retain(|case| !class.holds(case));
                let lines = self.lines.fetch(|&(llvm, dialect), lines| dialect.ask(llvm, lines))?;
                let words =
                    self.words.fetch(|dialect, words| dialect.llvm_mc().disassemble(words))?;
                if lines + words == 0 {
                    break;
                }
            }
        }
        cases.iter().for_each(|case| tally.differ(case, classes));
        Ok(())
    }
}

/// What each oracle has answered, and what it has yet to be asked.
struct Answers<Oracle, Question, Answer> {
    known: RefCell<HashMap<(Oracle, Question), Option<Answer>>>,
    waiting: RefCell<HashMap<Oracle, Vec<Question>>>,
}

impl<Oracle, Question, Answer> Default for Answers<Oracle, Question, Answer> {
    fn default() -> Self {
        Self { known: RefCell::default(), waiting: RefCell::default() }
    }
}

impl<Oracle: Copy + Eq + Hash, Question: Clone + Eq + Hash, Answer: Clone>
    Answers<Oracle, Question, Answer>
{
    fn get(&self, oracle: Oracle, question: Question) -> Option<Answer> {
        let mut known = self.known.borrow_mut();
        let answer = known.entry((oracle, question)).or_insert_with_key(|(_, question)| {
            self.waiting.borrow_mut().entry(oracle).or_default().push(question.clone());
            None
        });
        answer.clone()
    }

    /// Asks all that waits, and tells how many oracles that took.
    fn fetch(&self, ask: impl Fn(&Oracle, &[Question]) -> Result<Vec<Answer>>) -> Result<usize> {
        let waiting = self.waiting.take();
        for (oracle, questions) in &waiting {
            let keys = questions.iter().map(|question| (*oracle, question.clone()));
            let answers = ask(oracle, questions)?.into_iter().map(Some);
            self.known.borrow_mut().extend(keys.zip(answers));
        }
        Ok(waiting.len())
    }
}
