//! Learns the SASS spec from nvdisasm, and rechecks it.

mod dataflow;
mod learn;
mod oracle;
mod predict;
mod sample;
mod text;
mod write;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::sass::{Architecture, Spec};

use oracle::Oracle;

/// The random words that recheck a form, beside one for each value of its tables.
const RECHECKS: usize = 16;

#[derive(clap::Args)]
#[group(id = "learning")]
pub struct Options {
    /// Learn these SASS architectures, such as sm_90, and write the spec
    #[arg(long, value_name = "ARCHITECTURES", value_delimiter = ',', num_args = 0..)]
    learn: Option<Vec<String>>,
    /// Learn the direction and the width of the operands, on these architectures or on all
    #[arg(long, value_name = "ARCHITECTURES", value_delimiter = ',', num_args = 0..)]
    registers: Option<Vec<String>>,
    /// Learn only the opcodes of these mnemonics
    #[arg(long, value_name = "MNEMONICS", value_delimiter = ',', requires = "learn")]
    only: Vec<String>,
    /// Forget the forms that the spec has for what is learned
    #[arg(long, requires = "learn")]
    afresh: bool,
    /// Forget the names that earlier runs gave to tables and operands
    #[arg(long, requires = "learn")]
    rename: bool,
    /// Another seed asks about other random words, and can find what one run has missed
    #[arg(long, default_value_t = 0, requires = "learn")]
    seed: u64,
    /// How many random words look for each value of the opcode and the variant
    #[arg(long, default_value_t = 6, requires = "learn")]
    fills: usize,
}

impl Options {
    /// Whether they ask for a change to the spec, and not for a check.
    pub fn writes(&self) -> bool {
        self.learn.is_some() || self.registers.is_some()
    }
}

pub fn learn(folder: &Path, shared: &Shared, options: &Options) -> Result<()> {
    let spec = Spec::parse(shared)?;
    let mut all = Architecture::all(shared, &spec)?;
    for name in options.learn.iter().flatten() {
        let index = all.iter().position(|architecture| architecture.name == *name);
        let index = index.with_context(|| format!("{name} is not in targets.txt"))?;
        let layout = all[index].layout.clone();
        let is_wanted = |opcode: &u128| {
            let mut forms = all.iter().flat_map(|architecture| &architecture.forms);
            options.only.is_empty()
                || forms.any(|form| {
                    options.only.contains(&form.mnemonic)
                        && layout.opcode.get(form.fixed.value) == *opcode
                })
        };
        let opcodes: Vec<u128> = (0..1 << layout.opcode.width()).filter(is_wanted).collect();
        let is_kept = |word: u128| !opcodes.contains(&layout.opcode.get(word));
        if options.afresh {
            all[index].forms.retain(|form| is_kept(form.fixed.value));
        }
        let mut others: Vec<_> =
            all.iter().enumerate().filter(|(other, _)| *other != index).collect();
        others.sort_by_key(|(other, _)| other.abs_diff(index));
        let others: Vec<&Architecture> = others.into_iter().map(|(_, other)| other).collect();
        let oracle = Oracle::open(name, layout.clone())?;
        let learned =
            oracle.run(learn::architecture(&oracle, &all[index], &others, &opcodes, options))?;
        all[index].forms.retain(|form| is_kept(form.fixed.value));
        all[index].forms.extend(learned);
        eprintln!("{name}: {} forms", all[index].forms.len());
        // A later architecture may fail, or be cut short.
        write::spec(folder, shared, &spec, &all, options.rename)?;
    }
    let mut known = HashMap::new();
    for index in 0..all.len() {
        if options
            .registers
            .as_ref()
            .is_some_and(|names| names.is_empty() || names.contains(&all[index].name))
        {
            dataflow::learn(&spec, &mut all[index], &mut known)?;
            write::spec(folder, shared, &spec, &all, options.rename)?;
        }
    }
    write::spec(folder, shared, &spec, &all, options.rename)
}

/// Tests each form on new random words.
pub fn recheck(shared: &Shared) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    for Architecture { name, layout, forms, .. } in
        Architecture::all(shared, &Spec::parse(shared)?)?
    {
        let mut random = fastrand::Rng::new();
        let mut tests = Vec::new();
        for form in &forms {
            let words = sample::within(
                &layout,
                form,
                sample::typical(&layout, form),
                RECHECKS,
                &mut random,
            );
            tests.extend(words.into_iter().map(|word| (form, word)));
        }
        let words: Vec<_> = tests.iter().map(|(_, word)| word.to_le_bytes()).collect();
        for ((form, word), answer) in
            tests.iter().zip(gpuisa_probe::nvdisasm::decode_legal(&name, &words)?)
        {
            let text = answer
                .as_ref()
                .and_then(|(address, text)| text::Text::parse(text, *address, &layout));
            if !predict::agrees(&layout, form, *word, text.as_ref()) {
                let printed = answer.map_or("nothing".into(), |(_, text)| text);
                differences.push(format!(
                    "{name}: {word:#034x} is a {}, and prints as {printed}",
                    form.mnemonic
                ));
            }
        }
        println!("{name}: {} words of {} forms", tests.len(), forms.len());
    }
    Ok(differences)
}
