//! Text to bytes.
//!
//! A numbered label follows each input, and `llvm-mc` echoes it, which ends that input's answer. An
//! empty line comes between the two, because an error at the end of a line can swallow the next.

use std::fmt::{self, Write};

use anyhow::{Context, Result, ensure};

use super::{Diagnostic, LlvmMc, isolating_crashes};
use crate::normalize;

pub(super) const LINES_PER_INPUT: usize = 3;

/// What `llvm-mc` makes of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assembled {
    /// It encoded an instruction.
    Instruction {
        /// The encoding.
        bytes: Vec<u8>,
        /// How it printed the instruction back, [normalised](normalize).
        text: String,
        /// What it warned of.
        warning: Option<String>,
    },
    /// It took the line, and left bytes open for a symbol that it does not know.
    Unresolved,
    /// It refused the line with this message.
    Error(String),
    /// It took the line, which holds no instruction.
    Nothing,
    /// It crashed, or the line derails the lines behind it.
    Crashed,
}

impl Assembled {
    /// The bytes, if it encoded an instruction.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Instruction { bytes, .. } => Some(bytes),
            _ => None,
        }
    }
}

/// The bytes in hex, or why there are none.
impl fmt::Display for Assembled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Instruction { bytes, .. } => f.write_str(&hex::encode(bytes)),
            Self::Error(message) => write!(f, "error: {message}"),
            other => write!(f, "{other:?}"),
        }
    }
}

impl LlvmMc {
    /// Assembles each line as one instruction.
    pub fn assemble(&self, lines: &[impl AsRef<str>]) -> Result<Vec<Assembled>> {
        let answers = isolating_crashes(lines, |batch| self.assemble_batch(batch))?;
        Ok(answers.into_iter().map(|answer| answer.unwrap_or(Assembled::Crashed)).collect())
    }

    fn assemble_batch(&self, batch: &[impl AsRef<str>]) -> Result<Vec<Assembled>> {
        let label = |index: usize| format!("end_of_input_{index}:");
        let mut input = String::new();
        for (index, line) in batch.iter().map(AsRef::as_ref).enumerate() {
            ensure!(!line.contains(['\n', '\r']), "{line:?} is more than one line");
            writeln!(input, "{line}\n\n{}", label(index))?;
        }
        let transcript = self.run("-show-encoding", &input)?;

        let mut diagnostics = vec![Vec::new(); batch.len() + 1];
        for diagnostic in &transcript.diagnostics {
            diagnostics[diagnostic.line / LINES_PER_INPUT].push(diagnostic);
        }
        let mut answers = Vec::new();
        let (output, mut encoded) = (transcript.text(), None);
        for line in output.lines() {
            if line == label(answers.len()) {
                answers.push(answer(encoded.take(), &diagnostics[answers.len()])?);
            } else {
                encoded = encoded.or(line.split_once("; encoding: ["));
            }
        }
        Ok(answers)
    }
}

fn answer(encoded: Option<(&str, &str)>, diagnostics: &[&Diagnostic]) -> Result<Assembled> {
    if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error) {
        return Ok(Assembled::Error(error.message.clone()));
    }
    let Some((text, list)) = encoded else { return Ok(Assembled::Nothing) };
    // Bytes are in lower case, and each fix-up is a capital letter.
    if list.contains(|letter: char| letter.is_ascii_uppercase()) {
        return Ok(Assembled::Unresolved);
    }
    let bytes = hex::decode(list.replace("0x", "").replace([',', ']'], ""));
    Ok(Assembled::Instruction {
        bytes: bytes.with_context(|| format!("llvm-mc printed the encoding [{list}"))?,
        text: normalize(text),
        warning: diagnostics.first().map(|warning| warning.message.clone()),
    })
}
