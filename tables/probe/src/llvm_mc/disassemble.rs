//! Bytes to text.
//!
//! `llvm-mc` does not say how many bytes an instruction took. So a no-op follows each input: the
//! instruction fills the input exactly if that no-op is the next line, and otherwise the input is
//! tried again a word shorter. A second no-op, in a group of its own, ends each answer.

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::Result;

use super::{LlvmMc, isolating_crashes};
use crate::normalize;

const WORD: usize = 4;

/// What `llvm-mc` makes of the instruction that some bytes start with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disassembled {
    /// It printed an instruction.
    Instruction {
        /// What it printed, [normalised](normalize).
        text: String,
        /// How many of the bytes it took.
        length: usize,
        /// It warned of a "potentially undefined instruction encoding".
        warned: bool,
    },
    /// It warned of an "invalid instruction encoding".
    Invalid,
    /// The instruction goes on past the bytes.
    Truncated,
    /// It crashed.
    Crashed,
}

impl Disassembled {
    /// The text, if it printed an instruction.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Instruction { text, .. } => Some(text),
            _ => None,
        }
    }
}

/// The answer to one try.
enum Fit {
    Settled(Disassembled),
    BytesLeftOver,
}

impl LlvmMc {
    /// Disassembles the first instruction of each input. Inputs with no bytes to spare are fastest.
    pub fn disassemble(&self, inputs: &[impl AsRef<[u8]>]) -> Result<Vec<Disassembled>> {
        let mut results = vec![Disassembled::Truncated; inputs.len()];
        let whole_words = |bytes: &[u8]| bytes.len() / WORD * WORD;
        let inputs = inputs.iter().map(|input| &input.as_ref()[..whole_words(input.as_ref())]);
        let mut open: Vec<(usize, &[u8])> = inputs.enumerate().collect();
        while !open.is_empty() {
            open.retain(|(_, bytes)| !bytes.is_empty());
            let tries: Vec<_> = open.iter().map(|(_, bytes)| *bytes).collect();
            let fits = isolating_crashes(&tries, |batch| self.try_batch(batch))?;
            for ((index, bytes), fit) in std::mem::take(&mut open).into_iter().zip(fits) {
                let shorter = (index, &bytes[..bytes.len() - WORD]);
                match fit {
                    Some(Fit::Settled(Disassembled::Truncated | Disassembled::Invalid))
                        if results[index] == Disassembled::Crashed => {}
                    Some(Fit::Settled(result)) => results[index] = result,
                    Some(Fit::BytesLeftOver) => open.push(shorter),
                    // The crash stands, unless it came from the words behind the instruction.
                    None => {
                        results[index] = Disassembled::Crashed;
                        open.push(shorter);
                    }
                }
            }
        }
        Ok(results)
    }

    fn try_batch(&self, batch: &[&[u8]]) -> Result<Vec<Fit>> {
        let [padding, end] = unused_no_ops(batch);
        let mut input = String::new();
        for bytes in batch {
            input.push('[');
            for byte in bytes.iter().chain(&padding.bytes()) {
                write!(input, "{byte},")?;
            }
            writeln!(input, "] [{}]", end.bytes().map(|byte| byte.to_string()).join(","))?;
        }
        let transcript = self.run("-disassemble", &input)?;

        let mut warned_at_start = vec![false; batch.len()];
        let mut warned_later = vec![false; batch.len()];
        for warning in &transcript.diagnostics {
            let flags = if warning.column == 1 { &mut warned_at_start } else { &mut warned_later };
            flags[warning.line] = true;
        }
        let (padding, end) = (padding.text(), end.text());
        let lines: Vec<_> = transcript.text().lines().map(normalize).collect();
        let answers = lines.split_inclusive(|line| *line == end);
        let answers = answers.map_while(|lines| lines.strip_suffix(std::slice::from_ref(&end)));
        let fit = |(index, lines): (usize, &[String])| match lines {
            [] => Fit::Settled(Disassembled::Invalid),
            [_] if !warned_later[index] => Fit::Settled(Disassembled::Truncated),
            [text, next] if *next == padding => Fit::Settled(Disassembled::Instruction {
                text: text.clone(),
                length: batch[index].len(),
                warned: warned_at_start[index],
            }),
            _ => Fit::BytesLeftOver,
        };
        Ok(answers.enumerate().map(fit).collect())
    }
}

/// `s_nop` with this operand, which is the same word on every generation.
struct NoOp(u16);

impl NoOp {
    fn bytes(&self) -> [u8; WORD] {
        (0xbf80_0000 | u32::from(self.0)).to_le_bytes()
    }

    fn text(&self) -> String {
        format!("s_nop {:#x}", self.0)
    }
}

/// Two no-ops that no input can be mistaken for.
fn unused_no_ops(batch: &[&[u8]]) -> [NoOp; 2] {
    let words: HashSet<_> = batch.iter().flat_map(|bytes| bytes.chunks(WORD)).collect();
    let mut unused = (0x101..).map(NoOp).filter(|no_op| !words.contains(&no_op.bytes()[..]));
    [(); 2].map(|()| unused.next().expect("a batch has fewer words than there are no-ops"))
}
