//! Reads the statements of an instruction's block into its forms and facts.

use std::rc::Rc;

use super::super::spec::ODDITIES;
use super::super::{
    Alias, Architecture, Bits, Defaults, Effect, Facts, Form, Kind, Layout, NamedField, Part,
    Pattern, Slot, Table,
};
use super::control;
use super::draft::Draft;
use super::scope::Statement;
use super::words::{Place, Reader, each};
use crate::source::{Line, Result};

/// One instruction on one architecture.
pub struct Block<'a> {
    pub layout: &'a Layout,
    pub mnemonic: &'a str,
    /// Each form, with the line that gives it.
    pub forms: Vec<(Form, &'a Line)>,
    pub facts: Facts,
    pub defaults: Vec<Defaults>,
    pub effects: Vec<Effect>,
    pub wholes: Vec<(String, String, Bits)>,
}

impl<'a> Block<'a> {
    /// Reads what the scope of `reader` states. `own` is the opcode that its facts are limited to.
    pub fn section<'b>(
        &mut self,
        reader: &Reader<'b>,
        statements: &[Statement<'a>],
        opcode: u128,
        own: Option<u128>,
    ) -> Result<()>
    where
        'a: 'b,
    {
        // Where the forms of the latest `form` line start.
        let mut latest = self.forms.len();
        for &(line, words) in statements {
            let select = |words| self.select(reader, (line, words), own);
            match (words[0].as_str(), &words[1..]) {
                ("form", words) => {
                    latest = self.forms.len();
                    self.add_forms(reader, (line, words), opcode)?;
                }
                ("alias", [suffix, words @ ..]) => {
                    self.alias(reader, latest, suffix, (line, words))?
                }
                ("example", words) => self.facts.example = words.join(" "),
                ("latency", [class]) => self.facts.latency.clone_from(class),
                ("memory" | "access", [_, _, conditions @ ..]) => {
                    for (pattern, _) in select(conditions)? {
                        self.effects.push(Effect::read(line, words, self.mnemonic, pattern)?);
                    }
                }
                ("sets", words) => {
                    let since = words.last().and_then(|last| last.strip_prefix("since:"));
                    let words = &words[..words.len() - usize::from(since.is_some())];
                    let since = since.map_or(Ok(1), |version| line.number(version))?;
                    for (forms, draft) in select(words)? {
                        let bits = draft.operands.iter().fold(0, |all, it| all | it.slot.mask());
                        self.defaults.push(Defaults {
                            mnemonic: self.mnemonic.into(),
                            forms,
                            bits,
                            since,
                        });
                    }
                }
                ("whole", [name, field]) => {
                    let bits = reader.scope.bits(line, field)?;
                    self.wholes.push((name.clone(), self.mnemonic.into(), bits));
                }
                ("traits", names) => self.facts.traits.extend_from_slice(names),
                ("each" | "repeated" | "unnamed", _) => {}
                _ => return Err(line.error(format!("`{}` is no statement here", words.join(" ")))),
            }
        }
        for name in reader.printed.take() {
            let Some((line, _)) = reader.definition(name).and_then(|it| it.field) else { continue };
            let table = reader.scope.table(line, name)?;
            let field = NamedField { name: name.into(), table, note: line.comment.clone() };
            self.facts.fields.extend((!line.place.contains(ODDITIES)).then_some(field));
        }
        Ok(())
    }

    fn add_forms<'b>(
        &mut self,
        reader: &Reader<'b>,
        form: Statement<'a>,
        opcode: u128,
    ) -> Result<()>
    where
        'a: 'b,
    {
        let (layout, line) = (self.layout, form.0);
        let mut drafts = vec![Draft::default()];
        let inside_out = reader.scope.chain().flat_map(|scope| scope.statements.iter().rev());
        let shared = inside_out.filter(|it| it.1[0] == "each").map(|(line, it)| (*line, &it[1..]));
        let shared = Vec::from_iter(shared.take_while(|(_, words)| *words != ["-"]));
        for statement in shared.into_iter().rev().chain([form]) {
            drafts = each(drafts, |it| reader.read(it, statement, Place::Line))?;
        }
        for draft in drafts {
            let rules =
                draft.control.ok_or_else(|| line.error("it has no rules for its control bits"))?;
            let Some(mut form) = draft.form(self.mnemonic, control::has_reuse(rules)) else {
                continue;
            };
            let is_printed = |mask: u128| mask & !form.owned() == 0;
            if draft.variants == u16::MAX {
                return Err(line.error("it names no encoding"));
            } else if !draft.limits.iter().all(|limit| is_printed(limit.bits.mask())) {
                return Err(line.error("a field that may have several values must be printed"));
            }
            form.control = control::allowed(rules, layout, &form)?;
            for variant in draft.each_variant() {
                let code = layout.opcode.place(draft.opcode.unwrap_or(opcode))
                    | layout.variant.place(variant);
                let fixed = form.fixed.and(Pattern::new(layout.code_mask(), code));
                self.forms.extend(fixed.map(|fixed| (Form { fixed, ..form.clone() }, line)));
            }
        }
        Ok(())
    }

    /// The words that the opcode, encodings and conditions of a statement pick.
    fn select<'b>(
        &self,
        reader: &Reader<'b>,
        statement: Statement<'b>,
        opcode: Option<u128>,
    ) -> Result<Vec<(Pattern, Draft<'b>)>> {
        let Layout { opcode: opcodes, variant: variants, .. } = self.layout;
        let mut all = Vec::new();
        for draft in reader.read(Draft { opcode, ..Draft::default() }, statement, Place::Line)? {
            let code = draft.opcode.map(|it| Pattern::new(opcodes.mask(), opcodes.place(it)));
            let each =
                draft.each_variant().map(|it| Pattern::new(variants.mask(), variants.place(it)));
            let each =
                if draft.variants == u16::MAX { vec![Pattern::default()] } else { each.collect() };
            let patterns = each
                .into_iter()
                .filter_map(|it| it.and(code.unwrap_or_default())?.and(draft.fixed));
            all.extend(patterns.map(|pattern| (pattern, draft.clone())));
        }
        Ok(all)
    }

    fn alias<'b>(
        &mut self,
        reader: &Reader<'b>,
        first: usize,
        suffix: &str,
        (line, words): Statement<'b>,
    ) -> Result<()> {
        let one_of = words.last().and_then(|last| last.strip_prefix("one_of:"));
        let words = &words[..words.len() - usize::from(one_of.is_some())];
        let one_of = reader.scope.bits(line, one_of.unwrap_or_default())?.mask();
        let suffix = suffix.trim_start_matches(['.', '-']);
        for (pattern, draft) in self.select(reader, (line, words), None)? {
            for (form, _) in
                self.forms[first..].iter_mut().filter(|it| it.0.fixed.and(pattern).is_some())
            {
                form.aliases.push(Alias { suffix: suffix.into(), pattern: draft.fixed, one_of });
            }
        }
        Ok(())
    }

    /// Adds the forms that the statements of `oddities.txt` make of the others, where their words are free.
    pub fn add_odd_forms<'b>(
        &mut self,
        reader: &Reader<'b>,
        statements: &[Statement<'a>],
    ) -> Result<()>
    where
        'a: 'b,
    {
        let (count, variant) = (self.forms.len(), &self.layout.variant);
        let high_bit = variant.place(1 << (variant.width() - 1));
        for &(line, words) in
            statements.iter().filter(|it| matches!(&*it.1[0], "repeated" | "unnamed"))
        {
            for (pattern, draft) in self.select(reader, (line, &words[1..]), None)? {
                let odd = self.forms[..count].iter().filter_map(|(form, _)| {
                    let mut form = Form { fixed: form.fixed.and(pattern)?, ..form.clone() };
                    match draft.operands.first() {
                        Some(operand) => form = unnamed(form, &operand.slot)?,
                        None => form.fixed.value |= high_bit,
                    }
                    let is_taken = |(other, _): &(Form, _)| other.overlap(&form).is_some();
                    (!self.forms.iter().any(is_taken)).then_some((form, line))
                });
                let odd = Vec::from_iter(odd);
                self.forms.extend(odd);
            }
        }
        Ok(())
    }

    /// Hands all that it has found to `architecture`.
    pub fn finish(self, architecture: &mut Architecture) {
        for (form, line) in self.forms {
            architecture.forms.push(form);
            architecture.lines.push(line.clone());
        }
        architecture.facts.insert(self.mnemonic.into(), self.facts);
        architecture.defaults.extend(self.defaults);
        architecture.effects.extend(self.effects);
        architecture.wholes.extend(self.wholes);
    }
}

/// The words that `form` leaves out since `register` is the last of its file. nvdisasm prints its number.
fn unnamed(mut form: Form, register: &Slot) -> Option<Form> {
    let field = register.parts.get(&Part::Value)?;
    let last = Pattern::new(field.bits.mask(), u128::MAX);
    form.exceptions.remove(form.exceptions.iter().position(|it| *it == last)?);
    form.fixed = form.fixed.and(last)?;
    let index = form.slots.iter().position(|slot| slot.parts.get(&Part::Value) == Some(field))?;
    let names = Some(Rc::new(Table::constant(&format!("???{}", field.get(u128::MAX)))));
    form.slots[index] = Rc::new(Slot { names, ..Slot::new(Kind::Keyword) });
    form.results -= usize::from(index + 1 == form.results);
    Some(form)
}
