//! Each other name of an opcode assembles to what its mnemonic does.

use anyhow::Result;
use gpuisa_spec_compiler::amd::Alias;

use super::Verdicts;
use super::subject::Subject;

pub fn aliases(subject: &Subject) -> Result<Verdicts> {
    let aliases = subject.isa.aliases();
    let (mut owners, mut lines) = (Vec::new(), Vec::new());
    for (index, Alias { line, mnemonic, .. }) in aliases.iter().enumerate() {
        let forms = subject.forms.iter().filter(|form| form.entry.mnemonic == *mnemonic);
        for text in forms.filter_map(|form| form.answer.text()) {
            owners.push(index);
            lines.extend([text.to_owned(), text.replacen(mnemonic, line.word(0)?, 1)]);
        }
    }
    let mut verdicts: Verdicts = (aliases.iter())
        .map(|Alias { line, mnemonic, .. }| {
            Some(format!("{}: no form assembles as {mnemonic}", line.place))
        })
        .collect();
    let answers = subject.oracle.assemble(&lines)?;
    for (index, [plain, aliased]) in owners.into_iter().zip(answers.as_chunks().0) {
        if plain.bytes().is_some() && plain.bytes() == aliased.bytes() {
            verdicts[index] = None;
        }
    }
    Ok(verdicts)
}
