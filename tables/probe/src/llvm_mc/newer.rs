//! The assembler of LLVM 24's development branch, which Triton ships as a library. It prints no text, and
//! makes an object only of a source without errors. So lines are dropped until the rest assembles, and a
//! label behind each tells its bytes.

use std::collections::HashMap;
use std::fmt::Write;
use std::process::Command;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol};

use super::assemble::LINES_PER_INPUT;
use super::{Assembled, LlvmMc, isolating_crashes, transcript};
use crate::tools;

impl LlvmMc {
    /// A program that assembles its standard input to an object for this target, as LLVM 24 does.
    pub fn newer_command(&self) -> Result<Command> {
        let library = tools::pypi("triton", "3.9.0")?.join("triton/backends/amd/lib");
        let flags = [&format!("-L{}", library.display()), "-ltriton_amd_codegen"];
        let program = tools::compiled_c("llvm-24-as", include_str!("newer.c"), &flags)?;
        let mut command = Command::new(program);
        command.env("LD_LIBRARY_PATH", library).arg(&self.cpu).arg(self.features.join(","));
        Ok(command)
    }

    /// Assembles each line as one instruction, with LLVM 24. No answer has a text.
    pub fn assemble_newer(&self, lines: &[impl AsRef<str>]) -> Result<Vec<Assembled>> {
        let answers = isolating_crashes(lines, |batch| self.assemble_newer_batch(batch))?;
        Ok(answers.into_iter().map(|answer| answer.unwrap_or(Assembled::Crashed)).collect())
    }

    fn assemble_newer_batch(&self, batch: &[impl AsRef<str>]) -> Result<Vec<Assembled>> {
        let mut errors = HashMap::new();
        loop {
            let mut input = String::new();
            for (index, line) in batch.iter().map(AsRef::as_ref).enumerate() {
                let line = if errors.contains_key(&index) { "" } else { line };
                writeln!(input, "{line}\n\nend_{index}:")?;
            }
            let transcript = transcript(&mut self.newer_command()?, &input)?;
            if transcript.succeeded {
                return answers(&transcript.output, batch.len(), errors);
            }
            let known = errors.len();
            for error in transcript.diagnostics.into_iter().filter(|it| it.is_error) {
                errors.entry(error.line / LINES_PER_INPUT).or_insert(error.message);
            }
            if errors.len() == known {
                return Ok(Vec::new());
            }
        }
    }
}

fn answers(elf: &[u8], count: usize, mut errors: HashMap<usize, String>) -> Result<Vec<Assembled>> {
    let file = object::File::parse(elf)?;
    let section = file.section_by_name(".text").context("the object has no code")?;
    let mut ends = vec![0; count];
    for symbol in file.symbols() {
        if let Some(index) = symbol.name()?.strip_prefix("end_") {
            ends[index.parse::<usize>()?] = symbol.address() as usize;
        }
    }
    let (code, mut start, mut answers) = (section.data()?, 0, Vec::new());
    for (index, &end) in ends.iter().enumerate() {
        let bytes = code[std::mem::replace(&mut start, end)..end].to_vec();
        answers.push(match errors.remove(&index) {
            Some(message) => Assembled::Error(message),
            None if bytes.is_empty() => Assembled::Nothing,
            None => Assembled::Instruction { bytes, text: String::new(), warning: None },
        });
    }
    for (offset, _) in section.relocations() {
        answers[ends.partition_point(|&end| end as u64 <= offset)] = Assembled::Unresolved;
    }
    Ok(answers)
}
