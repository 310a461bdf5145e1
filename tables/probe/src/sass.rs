//! Rechecks each fact of the SASS spec against nvdisasm, from the spec alone and not through gpuisa.

use anyhow::Result;
use gpuisa_probe::nvdisasm;
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::sass::{Architecture, Bits, Form};

/// What the spec says that nvdisasm makes of a word.
#[derive(Debug)]
enum Expected {
    /// It prints this mnemonic with these suffixes, and this many operands.
    Named(String, usize),
    /// It prints nothing with this mnemonic.
    Refused(String),
    /// It prints the same text as for the form's plain word.
    Unchanged,
    /// The operand of this index changes, and nothing else.
    OperandChanged(usize),
}

struct Fact {
    claim: String,
    /// A word of the form, and the same with the change that the claim is about.
    words: [u128; 2],
    expected: Expected,
}

pub fn recheck(shared: &Shared) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    for architecture in Architecture::all(shared)? {
        let forms = architecture.forms.iter().map(|form| Probe::new(&architecture, form));
        let facts: Vec<_> = forms.flat_map(Probe::facts).collect();
        let words: Vec<_> =
            facts.iter().flat_map(|fact| fact.words.map(u128::to_le_bytes)).collect();
        let answers = nvdisasm::decode(&architecture.name, &words)?;
        for (fact, [plain, changed]) in facts.iter().zip(answers.as_chunks().0) {
            if !fact.expected.holds(plain.text().unwrap_or(""), changed.text().unwrap_or("")) {
                let Fact { claim, expected, .. } = fact;
                differences.push(format!("{claim}: expected {expected:?}, but got {changed:?}"));
            }
        }
        println!("sass: {} facts rechecked on {}", facts.len(), architecture.name);
    }
    Ok(differences)
}

impl Expected {
    fn holds(&self, plain: &str, changed: &str) -> bool {
        let ((plain_name, plain_operands), (name, operands)) = (split(plain), split(changed));
        match self {
            Self::Named(expected, count) => name == expected && operands.len() == *count,
            Self::Refused(mnemonic) => name.split('.').next() != Some(mnemonic),
            Self::Unchanged => !plain.is_empty() && plain == changed,
            Self::OperandChanged(expected) => {
                let differing =
                    (0..operands.len()).filter(|&at| operands.get(at) != plain_operands.get(at));
                name == plain_name && differing.eq([*expected])
            }
        }
    }
}

fn split(text: &str) -> (&str, Vec<&str>) {
    let (name, operands) = text.split_once(' ').unwrap_or((text, ""));
    (name, operands.split_terminator(',').map(str::trim).collect())
}

fn set(word: u128, field: Bits, value: u32) -> u128 {
    word & !field.mask() | field.place(value)
}

fn each_bit(mask: u128) -> impl Iterator<Item = u32> {
    (0..u128::BITS).filter(move |bit| mask >> bit & 1 != 0)
}

/// Gathers the facts of one form.
struct Probe<'a> {
    architecture: &'a Architecture,
    form: &'a Form,
    /// Unguarded, with the first value of each modifier, and with control bits that show `.reuse`.
    plain: u128,
    facts: Vec<Fact>,
}

impl<'a> Probe<'a> {
    fn new(architecture: &'a Architecture, form: &'a Form) -> Self {
        let common = [("guard", u32::MAX), ("stall", 1), ("no_yield", 1)];
        let common = common.map(|(name, value)| architecture.field(name).place(value));
        let modifiers = form.groups.iter().map(|group| group.bits.place(group.choices[0].0));
        let plain =
            modifiers.chain(common).fold(architecture.fixed(form).1, |word, bits| word | bits);
        Self { architecture, form, plain, facts: Vec::new() }
    }

    fn facts(mut self) -> Vec<Fact> {
        let (architecture, form, plain) = (self.architecture, self.form, self.plain);
        self.selects("the form", plain);
        let modifiers = form.groups.iter().map(|group| (group.field.as_str(), group.bits));
        for (name, field) in modifiers.chain([("variant", architecture.field("variant"))]) {
            for value in 0..1 << field.width() {
                self.selects(&format!("{name} {value}"), set(plain, field, value));
            }
        }
        for (index, slot) in form.slots.iter().enumerate() {
            for bit in slot.fields().into_iter().flat_map(|field| each_bit(field.mask())) {
                self.add(&format!("bit {bit}"), plain ^ 1 << bit, Expected::OperandChanged(index));
            }
        }
        let barriers = ["write_barrier", "read_barrier", "wait_mask"]
            .map(|name| architecture.field(name).mask());
        let unprinted = barriers.iter().fold(form.ignored, |all, mask| all | mask);
        for bit in each_bit(unprinted & !architecture.field("reuse").mask()) {
            self.add(&format!("bit {bit}"), plain ^ 1 << bit, Expected::Unchanged);
        }
        self.limits();
        self.facts
    }

    fn limits(&mut self) {
        let architecture = self.architecture;
        let yielding = set(self.plain, architecture.field("no_yield"), 0);
        for (name, range) in &architecture.limits {
            let (field, word) = match *name {
                "stall_without_yield" => (architecture.field("stall"), self.plain),
                _ => (architecture.field("reuse"), yielding),
            };
            for value in 0..1 << field.width() {
                let expected =
                    if range.contains(&value) { Expected::Unchanged } else { self.refused() };
                self.add(&format!("{name} {value}"), set(word, field, value.into()), expected);
            }
        }
    }

    /// States which form of the opcode `word` has, if any, and so how its name is spelled.
    fn selects(&mut self, claim: &str, word: u128) {
        let named = self.architecture.forms.iter().find_map(|form| {
            let (mask, fixed) = self.architecture.fixed(form);
            let mut name = (word & mask == fixed).then(|| form.mnemonic.clone())?;
            for group in &form.groups {
                let (_, suffix) = group
                    .choices
                    .iter()
                    .find(|(value, _)| set(word, group.bits, *value) == word)?;
                if !suffix.is_empty() {
                    name = format!("{name}.{suffix}");
                }
            }
            Some(Expected::Named(name, form.slots.len()))
        });
        self.add(claim, word, named.unwrap_or_else(|| self.refused()));
    }

    fn refused(&self) -> Expected {
        Expected::Refused(self.form.mnemonic.clone())
    }

    fn add(&mut self, claim: &str, word: u128, expected: Expected) {
        let Form { line, encoding, .. } = self.form;
        let claim = format!("{}: {encoding} on {}, {claim}", line.place, self.architecture.name);
        self.facts.push(Fact { claim, words: [self.plain, word], expected });
    }
}
