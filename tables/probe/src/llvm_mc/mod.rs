//! `llvm-mc` 22 and LLVM 24's assembler as oracles for AMD code: one answer for each input, even where
//! they crash.

mod assemble;
mod disassemble;
mod newer;

use std::borrow::Cow;
use std::fs;
use std::process::Command;

use anyhow::{Result, bail};

pub use assemble::Assembled;
pub use disassemble::Disassembled;

use crate::tools;

/// How many inputs one process gets.
const BATCH: usize = 10_000;
/// After a crash, the culprit is among this many inputs past the last answer that was flushed.
const UNFLUSHED: usize = 256;

/// `llvm-mc` for one chip and its modes.
#[derive(Clone, Debug)]
pub struct LlvmMc {
    cpu: String,
    features: Vec<String>,
}

/// What one process printed.
struct Transcript {
    succeeded: bool,
    output: Vec<u8>,
    diagnostics: Vec<Diagnostic>,
}

struct Diagnostic {
    /// From 0.
    line: usize,
    /// From 0.
    column: usize,
    is_error: bool,
    message: String,
}

impl LlvmMc {
    /// For a chip in its default modes: `gfx1100`, `tonga`.
    pub fn new(cpu: &str) -> Self {
        Self { cpu: cpu.into(), features: Vec::new() }
    }

    /// With waves of 64 lanes if `wide`, and otherwise in the chip's default size.
    pub fn wave64(self, wide: bool) -> Self {
        if wide { self.feature("wavefrontsize64", true) } else { self }
    }

    /// Whether 16-bit registers are written `v1.l` and `v1.h`.
    pub fn true16(self, on: bool) -> Self {
        self.feature("real-true16", on)
    }

    /// With one of `-mattr`'s features on or off.
    pub fn feature(mut self, name: &str, on: bool) -> Self {
        self.features.push(format!("{}{name}", if on { '+' } else { '-' }));
        self
    }

    /// The program, with the flags that choose this target.
    pub fn command(&self) -> Result<Command> {
        let mut command = tools::llvm("llvm-mc")?;
        command.args(["-triple=amdgcn", "-mcpu", &self.cpu]);
        command.args(self.features.iter().map(|feature| format!("-mattr={feature}")));
        Ok(command)
    }

    fn run(&self, mode: &str, input: &str) -> Result<Transcript> {
        transcript(self.command()?.arg(mode), input)
    }
}

impl Transcript {
    /// Whole lines only, even after a crash.
    fn text(&self) -> Cow<'_, str> {
        let end = self.output.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
        String::from_utf8_lossy(&self.output[..end])
    }
}

fn transcript(command: &mut Command, input: &str) -> Result<Transcript> {
    let input = tools::scratch_file(input)?;
    let buffer = tools::compiled_c("buffer", include_str!("buffer.c"), &["-shared", "-fPIC"])?;
    let log = tools::scratch_file("")?;
    command.env("LD_PRELOAD", buffer).stdin(input.reopen()?).stderr(log.reopen()?);
    let (finished, errors) = (command.output()?, fs::read(log)?);
    let errors = String::from_utf8_lossy(&errors);
    // It only warns of a wrong chip or feature, and then answers for another target.
    if let Some(line) = errors.lines().next().filter(|line| line.contains("not a recognized")) {
        bail!("LLVM: {line}");
    }
    let diagnostics = errors.lines().filter_map(diagnostic).collect();
    Ok(Transcript { succeeded: finished.status.success(), output: finished.stdout, diagnostics })
}

/// Reads `SOURCE:LINE:COLUMN: LEVEL: MESSAGE`.
fn diagnostic(text: &str) -> Option<Diagnostic> {
    let (line, rest) = text.split_once(':')?.1.split_once(':')?;
    let (column, rest) = rest.split_once(": ")?;
    let (level, message) = rest.split_once(": ").filter(|(level, _)| *level != "note")?;
    Some(Diagnostic {
        line: line.parse::<usize>().ok()?.checked_sub(1)?,
        column: column.parse::<usize>().ok()?.checked_sub(1)?,
        is_error: level == "error",
        message: message.into(),
    })
}

/// One answer for each input, or `None` for an input that crashes the program by itself. `ask` gives
/// the answers to the leading inputs, which after a crash are not all of them.
fn isolating_crashes<Input, Answer>(
    inputs: &[Input],
    ask: impl Fn(&[Input]) -> Result<Vec<Answer>>,
) -> Result<Vec<Option<Answer>>> {
    let mut answers = Vec::with_capacity(inputs.len());
    let mut batches: Vec<_> = inputs.chunks(BATCH).rev().collect();
    while let Some(batch) = batches.pop() {
        let answered = ask(batch)?;
        let unanswered = &batch[answered.len()..];
        answers.extend(answered.into_iter().map(Some));
        match (batch.len(), unanswered.len()) {
            (_, 0) => {}
            (1, _) => answers.push(None),
            (_, 1) => batches.push(unanswered),
            (_, count) => {
                let is_near = count < batch.len();
                let (front, back) =
                    unanswered.split_at(if is_near { UNFLUSHED.min(count / 2) } else { count / 2 });
                batches.extend([back, front]);
            }
        }
    }
    Ok(answers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_inputs_that_crash_go_unanswered() {
        let inputs: Vec<usize> = (0..2 * BATCH + 7).collect();
        let crashes = |input: &usize| input % 1_777 < 2;
        let ask = |batch: &[usize]| {
            let flushed = batch.iter().position(crashes).map_or(batch.len(), |at| at / 100 * 100);
            Ok(batch[..flushed].to_vec())
        };
        let expected: Vec<_> = inputs.iter().map(|n| (!crashes(n)).then_some(*n)).collect();
        assert_eq!(isolating_crashes(&inputs, ask).unwrap(), expected);
    }
}
