//! Rechecks the SASS spec against nvdisasm, and proposes what it lacks.

mod dataflow;
mod learn;
mod oracle;
mod predict;
mod propose;
mod sample;
mod text;

use anyhow::{Context, Result};
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::sass::{Architecture, Form, Spec};

use oracle::Oracle;

/// The random words that recheck a form, beside one for each value of its tables.
const RECHECKS: usize = 16;

#[derive(clap::Args)]
#[group(id = "learning")]
pub struct Options {
    /// Learn this SASS architecture, such as sm_90, and print the patch that the spec needs for it
    #[arg(long, value_name = "ARCHITECTURE")]
    pub propose: Option<String>,
    /// Learn only the opcodes of these mnemonics
    #[arg(long, value_name = "MNEMONICS", value_delimiter = ',', requires = "propose")]
    only: Vec<String>,
    /// Another seed asks about other random words, and can find what one run has missed
    #[arg(long, default_value_t = 0, requires = "propose")]
    seed: u64,
    /// How many random words look for each value of the opcode and the variant
    #[arg(long, default_value_t = 6, requires = "propose")]
    fills: usize,
}

/// Learns the architecture `name`, and gives the patch that makes the spec say what was learned.
pub fn propose(shared: &Shared, name: &str, options: &Options) -> Result<String> {
    let all = Architecture::all(shared, &Spec::parse(shared)?)?;
    let index = all.iter().position(|architecture| architecture.name == name);
    let found = index.zip(shared.targets.isa(name));
    let (index, isa) = found.with_context(|| format!("targets.txt has no architecture {name}"))?;
    let (own, layout) = (&all[index], &all[index].layout);
    let is_wanted = |opcode: &u128| {
        let mut forms = all.iter().flat_map(|architecture| &architecture.forms);
        options.only.is_empty()
            || forms.any(|form| {
                options.only.contains(&form.mnemonic)
                    && layout.opcode.get(form.fixed.value) == *opcode
            })
    };
    let opcodes: Vec<u128> = (0..1 << layout.opcode.width()).filter(is_wanted).collect();
    let mut others: Vec<_> = all.iter().enumerate().filter(|(other, _)| *other != index).collect();
    others.sort_by_key(|(other, _)| other.abs_diff(index));
    let others: Vec<&Architecture> = others.into_iter().map(|(_, other)| other).collect();
    let oracle = Oracle::open(name, layout.clone())?;
    let mut forms = oracle.run(learn::architecture(&oracle, own, &others, &opcodes, options))?;
    dataflow::learn(own, &others, &mut forms)?;
    let is_kept = |form: &&Form| !opcodes.contains(&layout.opcode.get(form.fixed.value));
    forms.extend(own.forms.iter().filter(is_kept).cloned());
    eprintln!("{name}: {} forms", forms.len());
    let example = &|form: &Form| {
        let word = sample::typical(layout, form).to_le_bytes();
        let answer = gpuisa_probe::nvdisasm::decode_legal(name, &[word])?.pop().flatten();
        let text = answer.with_context(|| format!("nvdisasm prints no {}", form.mnemonic))?.1;
        Ok(text.trim_end_matches([' ', ';']).to_owned())
    };
    let compiled = &Vec::from_iter(oracle.compiled.values().flatten().copied());
    let goal = propose::Goal { isa, forms: &forms, compiled, others: &all, example };
    Ok(propose::patch(&shared.sources, &propose::change(shared, &goal)?))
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
