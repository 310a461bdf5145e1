//! The instructions that wait, and their counters.

use super::class::{Class, Classes};
use crate::amd::Isa;
use crate::amd::shape::Codec;
use crate::emit::list;
use crate::source::{Line, Result};

/// The counter that stands for all.
pub const IDLE: &str = "idle";

#[derive(Default)]
pub struct Waits {
    /// Each counter's name, and its highest value.
    pub counters: Vec<(String, u32)>,
    /// Each wait's instructions, and its `Wait`.
    pub waits: Vec<(Class, String)>,
    /// Those that each wait has, if it can be a cure.
    pub counters_of: Vec<u32>,
    /// The counters that some instruction waits for alone, and does no more.
    pub curable: u32,
}

impl Waits {
    /// Adds the wait that `words` describe.
    pub fn add(
        &mut self,
        isa: &Isa,
        classes: &mut Classes,
        words: &[String],
        line: &Line,
    ) -> Result<()> {
        let (subject, is_joint) = (line.word(1)?, words.iter().any(|word| word == "joint"));
        let mut counts = Vec::new();
        for word in words[2..].iter().filter(|&word| word != "joint") {
            let (name, mask) = match word.split_once('=') {
                Some((name, bits)) => (name, mask(bits, line)?),
                None if word == IDLE => (&word[..], 0),
                None => (&word[..], symbolic_mask(classes, word, line)?),
            };
            if self.find(name, line).is_err() {
                self.counters.push((name.into(), (1 << mask.count_ones()) - 1));
            }
            counts.push((self.find(name, line)?, mask));
        }
        let blank = blank_word(isa, classes, subject);
        let counters = counts.iter().fold(0u32, |all, (counter, _)| all | 1 << counter);
        self.curable |= if blank.is_some() && !is_joint { counters } else { 0 };
        let is_idle = words.iter().any(|word| word == IDLE);
        let [serves, needs] = [
            if is_idle { u32::MAX } else { counters },
            if is_idle || is_joint { counters } else { 0 },
        ];
        self.counters_of.push(if blank.is_some() { counters } else { 0 });
        let fields = list(counts.iter().map(|count| format!("CountField::new{count:?}")));
        let wait = format!(
            "Wait {{ blank: {blank:?}, fields: &{fields}, serves: {serves}, needs: {needs} }}"
        );
        self.waits.push((classes.parse(&words[1..2], line)?, wait));
        Ok(())
    }

    pub fn find(&self, counter: &str, line: &Line) -> Result<usize> {
        let found = self.counters.iter().position(|(name, _)| name == counter);
        found.ok_or_else(|| line.error(format!("nothing waits for `{counter}`")))
    }
}

/// The opcode with this name, and its word with 0 for a number and `null` for a register.
pub fn blank_word(isa: &Isa, classes: &Classes, name: &str) -> Option<(u16, u32)> {
    let opcode = classes.facts.shared.numbers.amd.opcodes.find(name)?;
    let (&op, entry) = isa.formats.values().flatten().find(|(_, it)| it.opcode == opcode)?;
    let (shape, null) = (entry.shapes.first()?, isa.vocabulary.first_code("null"));
    let registers = shape.slots.iter().filter(|slot| matches!(slot.codec, Codec::Code));
    let nulls = registers.flat_map(|slot| Some(slot.field.place(null?)));
    let word = nulls.fold(shape.blank_word() | shape.format.op.place(op), |all, bits| all | bits);
    Some((opcode, word as u32))
}

fn symbolic_mask(classes: &Classes, counter: &str, line: &Line) -> Result<u32> {
    let (shared, isa) = (classes.facts.shared, classes.facts.isa);
    let is_field = |row: &&Line| {
        row.words[0].trim_start_matches("depctr_") == counter
            && row.words.get(2).and_then(|range| shared.targets.in_range(isa, range)) == Some(true)
    };
    let rows = shared.sources.lines("amd-symbols");
    let row = rows.iter().find(is_field);
    mask(
        row.ok_or_else(|| line.error(format!("amd-symbols.txt has no `{counter}`")))?.word(1)?,
        line,
    )
}

/// That of `0..3,14..15`.
fn mask(bits: &str, line: &Line) -> Result<u32> {
    if bits.split(',').count() > 2 {
        return Err(line.error("a count has at most two runs of bits"));
    }
    bits.split(',').try_fold(0, |mask, run| {
        let (first, last) = line.ends::<u32>(run)?;
        Ok((first..=last).fold(mask, |mask, bit| mask | 1 << bit))
    })
}
