//! Sweeps SASS against nvdisasm: generated words, the same with flipped bits, and random fills.

use anyhow::Result;
use gpuisa::text::Style;
use gpuisa::{Target, Vendor};
use gpuisa_probe::nvdisasm::{self, Decoded, Word};
use gpuisa_tests::dialect::{Dialect, encode};
use gpuisa_tests::entropy::Entropy;

use crate::Options;
use crate::tally::Tally;

const REFUSED: &str = "refused";
/// The sweep stays within the opcodes that the spec has, so it leaves these bits alone.
const OPCODE_BITS: u32 = 9;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in Target::all().filter(|target| target.vendor() == Vendor::Nvidia) {
        let words = draw(target, if options.quick { 1_000 } else { 20_000 })?;
        let answers = nvdisasm::decode(target.name(), &words)?;
        tallies.extend([decoding(target, &words, &answers), assembling(target, &answers)?]);
    }
    Ok(tallies)
}

fn draw(target: Target, rounds: usize) -> Result<Vec<Word>> {
    let mut entropy = Entropy::new(1);
    let forms: Vec<_> = target.forms().collect();
    let mut words = Vec::new();
    for &form in forms.iter().cycle().take(rounds) {
        let legal = u128::from_le_bytes(encode(&entropy.instruction(form))?[..].try_into()?);
        let random = &mut entropy.0;
        let flips = random.u32(1..=8);
        let flipped = (0..flips).fold(legal, |word, _| word ^ 1 << random.u32(OPCODE_BITS..128));
        let filled = legal ^ random.u128(..) << OPCODE_BITS;
        words.extend([legal, flipped, filled].map(u128::to_le_bytes));
    }
    Ok(words)
}

/// nvdisasm refuses a word that breaks a rule, so validation counts as part of decoding here.
fn decoding(target: Target, words: &[Word], answers: &[Decoded]) -> Tally {
    let mut tally = Tally::new(format!("{target} sweep, bytes to text"));
    for (word, answer) in words.iter().zip(answers) {
        let ours = match gpuisa::decode(target, word) {
            Ok(ours) if ours.validate().is_ok() => {
                Dialect::new(target).print_at(&ours, Style::Vendor, 0)
            }
            _ => Ok(REFUSED.into()),
        };
        tally.compare(hex::encode(word), ours, answer.text().unwrap_or(REFUSED));
    }
    tally
}

/// nvdisasm has no assembler: its text must assemble to bytes that it prints as that text.
fn assembling(target: Target, answers: &[Decoded]) -> Result<Tally> {
    let mut tally = Tally::new(format!("{target} sweep, text to bytes"));
    let (mut texts, mut words) = (Vec::new(), Vec::new());
    for text in answers.iter().filter_map(Decoded::text) {
        match Dialect::new(target).assemble(text) {
            Ok(bytes) => {
                texts.push(text);
                words.push(bytes[..].try_into()?);
            }
            Err(error) => tally.compare(text, Err(error), text),
        }
    }
    for (text, again) in texts.into_iter().zip(nvdisasm::decode(target.name(), &words)?) {
        tally.compare(text, Ok(again.text().unwrap_or(REFUSED).into()), text);
    }
    Ok(tally)
}
