//! The texts of mnemonics, modifiers and registers.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::operands::{FLAG_BITS, file_number};
use super::records::Phrase;
use crate::fast::{self, Pool, Texts};
use crate::numbers::Numbers;
use crate::sass::{Bits, File, Form, Layout, Part, Table, is_far};
use crate::source::Result;
use crate::tag;

/// The length byte of a text that only the compact build has.
const TOO_LONG: u8 = u8::MAX;

/// Fields share a phrase while it has no more texts than this.
const MOST_SHARED: usize = 16;

#[derive(Default)]
pub struct Phrases {
    phrases: Pool<Phrase>,
    texts: Pool<[u8; 16]>,
}

impl Phrases {
    /// The span of a form's phrases, which is empty if the compact build must print it.
    pub fn of(&mut self, form: &Form) -> [u16; 2] {
        let has_commas = form.slots.iter().all(|slot| !slot.joined && !is_far(slot));
        let mnemonic = fast::padded(&form.mnemonic).filter(|_| has_commas);
        let mnemonic = mnemonic.map(|text| Phrase {
            first: self.texts.index(text),
            shifts: [0; 2],
            masks: [0; 2],
        });
        let (mut all, mut tables) = (vec![mnemonic], &form.modifiers[..]);
        while !tables.is_empty() {
            let shares = |&count: &usize| {
                phrase(&tables[..count]).is_some_and(|(_, texts)| texts.len() <= MOST_SHARED)
            };
            let count = (2..=tables.len()).take_while(shares).last().unwrap_or(1);
            let own = phrase(&tables[..count]);
            all.push(
                own.map(|(phrase, texts)| Phrase {
                    first: self.texts.start(texts) as u16,
                    ..phrase
                }),
            );
            tables = &tables[count..];
        }
        self.phrases.span(all.into_iter().collect::<Option<_>>().unwrap_or_default())
    }

    /// `PHRASES` and `PHRASE_TEXTS`.
    pub fn emit(&self) -> Result<String> {
        let texts = fast::chunks(self.texts.items().as_flattened());
        Ok(self.phrases.emit("PHRASES", "Phrase")?
            + &format!("static PHRASE_TEXTS: &[Text] = {texts};\n"))
    }
}

/// The phrase of some fields and its texts. Only a field by itself may have a text that is too long.
fn phrase(tables: &[Rc<Table>]) -> Option<(Phrase, Vec<[u8; 16]>)> {
    let bits = Bits(Vec::from_iter(BTreeSet::from_iter(
        tables.iter().flat_map(|table| table.bits.0.clone()),
    )));
    let (mut phrase, mut width) = (Phrase { first: 0, shifts: [0; 2], masks: [0; 2] }, 0);
    for (at, run) in bits.0.chunk_by(|low, high| low + 1 == *high).enumerate() {
        *phrase.shifts.get_mut(at)? = run[0].checked_sub(u64::BITS as u8 + width)?;
        phrase.masks[at] = u8::try_from(((1u32 << run.len()) - 1) << width).ok()?;
        width += run.len() as u8;
    }
    let texts = (0..1 << width).map(|value| {
        let names = tables.iter().map(|table| table.get(bits.place(value)));
        let Some(names) = names.collect::<Option<Vec<_>>>() else { return Some([TOO_LONG; _]) };
        let text = String::from_iter(
            names.iter().filter(|name| !name.is_empty()).flat_map(|&name| [".", name]),
        );
        let is_rare = tables.len() == 1 || text.contains("INVALID") || text.contains("???");
        fast::padded(&text).or(is_rare.then_some([TOO_LONG; _]))
    });
    Some((phrase, texts.collect::<Option<_>>()?))
}

/// The text of each small number, and of each register, whose variant is its flags. Bars depend on the form.
pub fn operands(layout: &Layout, numbers: &Numbers) -> Texts {
    let mut texts = Texts::default();
    (0..256).for_each(|number| texts.add(tag::IMMEDIATE, 0, number, &format!("{number:#x}")));
    let bit = |wanted| FLAG_BITS.iter().find(|(part, _)| *part == wanted).map_or(0, |it| 1 << it.1);
    for &file in File::ALL {
        let is_predicate = matches!(file, File::P | File::UP);
        let signs = match is_predicate {
            true => vec![(0, ""), (bit(Part::Not), "!")],
            false => vec![(0, ""), (bit(Part::Not), "~"), (bit(Part::Neg), "-")],
        };
        let ends = [(0, ""), (bit(Part::Reuse), ".reuse")]
            .into_iter()
            .take(1 + usize::from(file == File::R));
        let (tag, last) = (tag::register(file_number(numbers, file)), layout.zero(file));
        let (last, letter) = if is_predicate { (last as u8, "T") } else { (u8::MAX, "Z") };
        for ((sign, before), (end, after)) in
            ends.flat_map(|end| signs.iter().map(move |&it| (it, end)))
        {
            for number in 0..=last {
                let name = if number == last { letter.to_owned() } else { number.to_string() };
                texts.add(
                    tag,
                    sign | end,
                    number.into(),
                    &format!("{before}{}{name}{after}", file.word()),
                );
            }
        }
    }
    texts
}
