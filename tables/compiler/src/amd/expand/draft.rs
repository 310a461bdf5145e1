//! A shape in the making: each statement of a form adds to it, and claims bits.

use std::collections::BTreeMap;

use super::options::Options;
use crate::amd::Field;
use crate::amd::condition::Facts;
use crate::amd::layout::{Layout, Layouts};
use crate::amd::rows::{Operand, Row};
use crate::amd::shape::{Codec, Immediate, Modifier, Shape, Slot, Usage};
use crate::amd::vocabulary::Vocabulary;
use crate::source::{Line, Result};

const FLAGS: [&str; 4] = ["NEG", "ABS", "SEXT", "HIGH"];

pub struct Draft<'a> {
    pub facts: Facts<'a>,
    vocabulary: &'a Vocabulary,
    layouts: &'a Layouts,
    table: &'a str,
    /// The row's operands that have no field yet.
    unplaced: BTreeMap<String, Operand>,
    layout: Layout,
    owned: u128,
    shape: Shape,
}

impl<'a> Draft<'a> {
    pub fn new(
        facts: Facts<'a>,
        vocabulary: &'a Vocabulary,
        layouts: &'a Layouts,
        row: &'a Row,
        encoding: u16,
    ) -> Self {
        let (unplaced, shape) = (row.operands.clone(), Shape { encoding, ..Shape::default() });
        Self {
            facts,
            vocabulary,
            layouts,
            table: &row.table,
            unplaced,
            layout: Layout::default(),
            owned: 0,
            shape,
        }
    }

    pub fn apply(&mut self, line: &Line, words: &[String]) -> Result<()> {
        let shared = self.facts.shared;
        let texts: Vec<&str> = words.iter().map(String::as_str).collect();
        match texts[..] {
            ["layout", ref names @ ..] => self.set_layout(line, names)?,
            ["operand", role, field, ..] => self.add_operand(line, role, field, &words[3..])?,
            ["flag", role, flag, bit] => self.add_flag(line, role, flag, bit)?,
            ["modifier", name, field, ..] => self.add_modifier(line, name, field, &words[3..])?,
            ["select", ref items @ ..] => {
                items.iter().try_for_each(|item| self.select(line, item))?
            }
            ["zero", ref items @ ..] => self.shape.reserved |= self.claim_leftovers(line, items)?,
            ["ignore", ref items @ ..] => {
                self.shape.ignored |= self.claim_leftovers(line, items)?
            }
            ["pairs", second, ref fields @ ..] => {
                self.shape.paired = Some(self.layouts.join(&[second], line)?.format);
                self.claim_leftovers(line, fields)?;
            }
            ["completes", ref fields @ ..] => {
                self.shape.usage = Usage::SecondHalf;
                self.claim_leftovers(line, fields)?;
            }
            ["spelling"] => self.shape.usage = Usage::Spelling,
            ["assume", name] => {
                self.facts.check_known(name, line)?;
                self.facts.holding.insert(name.to_owned());
            }
            ["forget", name] => drop(self.facts.holding.remove(name)),
            ["alternative"] => self.shape.is_alternative = true,
            ["omit", role] => drop(self.unplaced.remove(role)),
            ["unpack", role] => {
                if let Some(Operand { ty, .. }) = self.unplaced.get_mut(role) {
                    ty.counts = ty.unpacked.map_or(ty.counts, |count| [count; 2]);
                }
            }
            ["suffix", suffix] => self.set_suffix(suffix, true),
            ["suffix", suffix, "hidden"] => self.set_suffix(suffix, false),
            ["flow", flow] => self.shape.flow = Some(flow.to_owned()),
            ["rule", rule] => self.shape.rules.push(rule.to_owned()),
            ["effect", ref names @ ..] => {
                self.shape.effects.extend(names.iter().map(|&it| it.to_owned()))
            }
            ["space", space] => self.shape.space = Some(space.to_owned()),
            ["needs", "wave32"] => self.shape.lacks_wave[1] = true,
            ["needs", "wave64"] => self.shape.lacks_wave[0] = true,
            ["select_reserved"] => self.shape.select_mask |= self.shape.reserved,
            ["scalars", limit] => self.shape.scalar_limit = line.number(limit)?,
            ["banks", a, b, c] => {
                self.shape.banks = [line.number(a)?, line.number(b)?, line.number(c)?];
                if !self.shape.banks.iter().all(|count| count.is_power_of_two()) {
                    return Err(line.error("a number of banks must be a power of two"));
                }
            }
            ["reads", file] => {
                self.shape.implicit_scalar = Some(shared.numbers.register_files.number(file, line)?)
            }
            _ => return Err(line.error("unknown statement, or the wrong words for it")),
        }
        Ok(())
    }

    pub fn finish(self, heading: &Line) -> Result<Shape> {
        let unowned = !self.owned & !u128::MAX.unbounded_shl(self.layout.length * 8);
        if let Some(role) = self.unplaced.keys().next() {
            Err(heading.error(format!("no field holds `{role}`")))
        } else if unowned != 0 {
            Err(heading.error(format!("bits of {} have no owner", self.layout.names_in(unowned))))
        } else {
            Ok(self.shape)
        }
    }

    /// The first layout whose condition holds is the one.
    fn set_layout(&mut self, line: &Line, names: &[&str]) -> Result<()> {
        if self.layout.length == 0 {
            let names: Vec<_> =
                names.iter().map(|&name| if name == "$" { self.table } else { name }).collect();
            self.layout = self.layouts.join(&names, line)?;
            let Layout { format, length, unnamed, .. } = self.layout.clone();
            self.owned = u128::from(format.prefix_mask()) | format.op.mask() | unnamed;
            let blank = format.prefix.into();
            self.shape = Shape { format, length, blank, ignored: unnamed, ..self.shape.clone() };
            self.shape.op_high = self.layout.op_high;
            self.shape.fields = self.layout.masks().collect();
            self.shape.select(self.layout.op_high, 0);
            self.owned |= self.layout.op_high.mask();
        }
        Ok(())
    }

    /// The first suffix whose condition holds is the one.
    fn set_suffix(&mut self, suffix: &str, shows: bool) {
        self.shape.suffix.get_or_insert((suffix.to_owned(), shows));
    }

    fn claim(&mut self, line: &Line, name: &str) -> Result<Field> {
        let field = if name == "-" { Field::default() } else { self.layout.field(name, line)? };
        if self.owned & field.mask() != 0 {
            return Err(line.error(format!("bits of `{name}` have two owners")));
        }
        self.owned |= field.mask();
        Ok(field)
    }

    fn select(&mut self, line: &Line, item: &str) -> Result<()> {
        let (name, value) =
            item.split_once('=').ok_or_else(|| line.error("expected `field=value`"))?;
        let field = self.claim(line, name)?;
        self.shape.select(field, self.vocabulary.value(value, line)?);
        Ok(())
    }

    /// Claims the bits of these fields that have no owner yet. `field=value` gives their default value.
    fn claim_leftovers(&mut self, line: &Line, items: &[&str]) -> Result<u128> {
        let before = self.owned;
        for item in items {
            let (name, value) = item.split_once('=').unwrap_or((item, "0"));
            let field = self.layout.field(name, line)?;
            self.shape.blank |= field.place(self.vocabulary.value(value, line)?) & !self.owned;
            self.owned |= field.mask();
        }
        Ok(self.owned & !before)
    }

    /// The first statement for a role places it. The role `-` is an operand that every row has.
    fn add_operand(&mut self, line: &Line, role: &str, field: &str, rest: &[String]) -> Result<()> {
        let named_set = rest.first().and_then(|name| self.vocabulary.set(name, line).ok());
        let mut options = Options::new(line, &rest[usize::from(named_set.is_some())..]);
        let operand = match options.text("type") {
            Some(name) => {
                let ty =
                    self.vocabulary.find_type(name).ok_or_else(|| line.error("no such type"))?;
                Some(Operand { ty: ty.clone(), set: None, is_result: options.flag("result") })
            }
            None => self.unplaced.remove(role),
        };
        let Some(Operand { ty, set, is_result }) = operand else { return Ok(()) };
        let mut set = set.or(named_set.cloned()).unwrap_or_default();
        if !ty.number.ends_with("64") || self.vocabulary.first_code("literal64").is_none() {
            set.remove("literal64");
        }
        let mut slot = Slot { role: role.to_owned(), set, ..Slot::default() };
        match field.strip_prefix('=') {
            Some(implied) => slot.base = self.vocabulary.value(implied, line)?,
            None if options.flag("alias") => slot.field = self.layout.field(field, line)?,
            None => slot.field = self.claim(line, field)?,
        }
        slot.scale = options.number("scale")?.unwrap_or(1).ilog2();
        let takes = |class| slot.set.accepts.contains(class);
        if slot.field.width + slot.scale <= 8 && (takes("vgpr") || takes("agpr")) {
            slot.base = self.vocabulary.value("v", line)?;
        }
        slot.agpr_bit = match options.text("agpr") {
            Some(bit) if takes("agpr") && takes("vgpr") => Some(self.share(line, bit)?),
            // A bit of the prefix is always set.
            _ if takes("agpr") => Some(self.shape.format.prefix.trailing_zeros()),
            _ => None,
        };
        slot.width = options.text("width").map(str::to_owned);
        slot.codec = self.codec(line, ty.immediate.clone(), &mut options)?;
        let has = |property: &str| ty.properties.iter().any(|other| other == property);
        let traits = [
            ("RESULT", is_result),
            ("OPTIONAL", options.flag("optional")),
            ("HALF", matches!(slot.codec, Codec::HalfCode)),
            ("FLOAT", has("float")),
            ("NO_COMMA", options.flag("no_comma")),
            ("UNALIGNED", has("unaligned")),
        ];
        slot.traits =
            traits.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect();
        if is_result && !self.shape.slots.iter().all(Slot::is_result) {
            return Err(line.error("a result must come before the sources"));
        }
        self.shape.slots.push(Slot { ty, ..slot });
        options.finish()
    }

    fn codec(
        &mut self,
        line: &Line,
        immediate: Option<(String, String)>,
        options: &mut Options,
    ) -> Result<Codec> {
        Ok(if let Some((style, sign)) = immediate {
            Codec::Immediate(Immediate { style, sign, legal: options.low_bits("legal")? })
        } else if let Some(bit) = options.text("enable") {
            Codec::Enabled(self.claim(line, bit)?.start)
        } else if let Some(others) = options.text("list") {
            self.address_bytes(line, others)?
        } else if options.flag("half") {
            Codec::HalfCode
        } else if options.flag("opposite") {
            Codec::Opposite
        } else {
            Codec::Code
        })
    }

    /// The codec of an address list whose later entries are the bytes of `a,b`.
    fn address_bytes(&mut self, line: &Line, fields: &str) -> Result<Codec> {
        let mut bytes = Vec::new();
        for name in fields.split(',') {
            let field = self.claim(line, name)?;
            bytes.extend((field.start..field.start + field.width).step_by(8));
        }
        match bytes[..] {
            [start, .., last] if bytes[..bytes.len() - 1].is_sorted_by(|a, b| a + 8 == *b) => {
                Ok(Codec::Addresses { start, last, count: bytes.len() as u32 })
            }
            _ => Err(line.error("all bytes of a list but the last must follow each other")),
        }
    }

    /// A bit that several operands may own together.
    fn share(&mut self, line: &Line, name: &str) -> Result<u32> {
        let bit = self.layout.field(name, line)?.start;
        if !self.shape.slots.iter().any(|slot| slot.agpr_bit == Some(bit)) {
            self.claim(line, name)?;
        }
        Ok(bit)
    }

    fn add_flag(&mut self, line: &Line, role: &str, flag: &str, bit: &str) -> Result<()> {
        let index = FLAGS
            .iter()
            .position(|&known| known == flag)
            .ok_or_else(|| line.error("no such flag"))?;
        let Some(operand) = self.shape.slots.iter().position(|slot| slot.role == role) else {
            return Ok(());
        };
        let bit = self.claim(line, bit)?.start;
        let slot = &mut self.shape.slots[operand];
        slot.flag_bits[index] = Some(bit);
        let is_half = slot.ty.properties.iter().any(|property| property == "half");
        if flag == "HIGH" && is_half && self.facts.holding.contains("true16") {
            slot.traits.push("HALF");
        }
        Ok(())
    }

    fn add_modifier(
        &mut self,
        line: &Line,
        name: &str,
        field: &str,
        rest: &[String],
    ) -> Result<()> {
        let mut options = Options::new(line, rest);
        let field = self.claim(line, field)?;
        let fixed = options.number("fixed")?;
        if let Some(value) = fixed {
            self.shape.select(field, value);
        }
        let default = options.number("default")?.or(fixed).unwrap_or(0);
        let [frozen, selects] =
            [options.number("frozen")?, options.number("selects")?].map(Option::unwrap_or_default);
        self.shape.reserved |= field.place(frozen);
        self.shape.select_mask |= field.place(selects);
        self.shape.blank |= field.place(default & selects);
        let number = self.facts.shared.numbers.amd.modifiers.number(name, line)?;
        if self.shape.modifiers.iter().any(|earlier| earlier.number == number) {
            return Err(line.error(format!("the form already has `{name}`")));
        }
        self.shape.modifiers.push(Modifier {
            number,
            field,
            format: Immediate {
                style: options.text("style").unwrap_or("Flag").to_owned(),
                sign: options.text("sign").unwrap_or("Unsigned").to_owned(),
                legal: options.low_bits("legal")?,
            },
            default,
            frozen: frozen | selects,
            fixed: fixed.is_some(),
            required: options.flag("required") || fixed == Some(1) || default & selects != 0,
            always: options.flag("always"),
            policy: options.flag("policy"),
        });
        options.finish()
    }
}
