//! What every check starts from: one chip's spec, its oracle, and the oracle's text for each form.

use anyhow::Result;
use gpuisa_probe::llvm_mc::{Disassembled, LlvmMc};
use gpuisa_spec_compiler::amd::{Entry, Format, Isa, Sample};
use gpuisa_spec_compiler::targets::{Chip, Targets};

pub struct Subject<'a> {
    pub isa: &'a Isa,
    pub oracle: LlvmMc,
    pub forms: Vec<Form<'a>>,
    /// Whether it has the register that only some chips of its family have.
    pub has_uncommon: bool,
}

pub struct Form<'a> {
    pub format: &'a Format,
    pub entry: &'a Entry,
    pub sample: Sample,
    /// What llvm-mc makes of the sample.
    pub answer: Disassembled,
}

impl<'a> Subject<'a> {
    pub fn new(targets: &Targets, chip: &Chip, isa: &'a Isa) -> Result<Self> {
        let has = |name| targets.feature(name).is_some_and(|bit| chip.features & bit != 0);
        let mut oracle = LlvmMc::new(&chip.name);
        if has("true16") {
            oracle = oracle.true16(true);
        }
        let mut samples = Vec::new();
        for (format, entries) in &isa.formats {
            for (&op, entry) in entries {
                let of_entry = isa.samples(op, entry);
                samples.extend(of_entry.into_iter().map(|sample| (format, entry, sample)));
            }
        }
        let inputs: Vec<_> =
            samples.iter().map(|(.., sample)| bytes(sample.word, sample.length)).collect();
        let forms = (samples.into_iter().zip(oracle.disassemble(&inputs)?))
            .map(|((format, entry, sample), answer)| Form { format, entry, sample, answer })
            .collect();
        Ok(Self { isa, oracle, forms, has_uncommon: has("uncommon") })
    }

    /// The text of each input, if llvm-mc assembles that text back to it. The disassembler alone
    /// proves little: it also prints registers and modifiers of other generations.
    pub fn round_trips(&self, inputs: &[Vec<u8>]) -> Result<Vec<Option<String>>> {
        let answers = self.oracle.disassemble(inputs)?;
        let texts: Vec<_> = answers.iter().filter_map(Disassembled::text).collect();
        let mut assembled = self.oracle.assemble(&texts)?.into_iter();
        let confirmed = answers.iter().zip(inputs).map(|(answer, input)| {
            let text = answer.text()?;
            (assembled.next()?.bytes()? == input).then(|| text.to_owned())
        });
        Ok(confirmed.collect())
    }
}

impl Form<'_> {
    /// The sample's bytes with the bits of `change` flipped.
    pub fn flipped(&self, change: u128) -> Vec<u8> {
        bytes(self.sample.word ^ change, self.sample.length)
    }

    /// Its row and its sample, to start a report.
    pub fn describe(&self) -> String {
        format!(
            "{}: {} as {}",
            self.entry.place(),
            self.entry.mnemonic,
            hex::encode(self.flipped(0))
        )
    }
}

pub fn bytes(word: u128, length: usize) -> Vec<u8> {
    word.to_le_bytes().into_iter().chain(std::iter::repeat(0)).take(length).collect()
}

pub fn each_bit(mask: u128) -> impl Iterator<Item = u32> {
    (0..u128::BITS).filter(move |bit| mask >> bit & 1 != 0)
}
