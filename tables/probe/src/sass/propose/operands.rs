//! Spells an operand in the spec's notation.

use gpuisa_spec_compiler::sass::{Field, Kind, Part, Slot, Space, ZeroBase};

use super::spell::Speller;

impl Speller<'_> {
    /// `takes_reuse` tells whether it would get the reuse flag that its name offers.
    pub fn operand(&mut self, slot: &Slot, takes_reuse: bool) -> String {
        let names = slot.names.as_ref().map(|table| self.table(table));
        let (mut word, named) = match (slot.kind, &names) {
            (Kind::Keyword, Some(name)) if name.starts_with(char::is_lowercase) => {
                (name.clone(), None)
            }
            (Kind::Keyword, name) => (format!("'{}'", name.as_deref().unwrap_or("")), None),
            (Kind::Address(space), _) => (self.address(slot, space), None),
            _ => self.number(slot, Part::Value),
        };
        let has = |part| slot.parts.contains_key(&part);
        if has(Part::Abs) {
            word = format!("|{word}|");
        }
        for (part, prefix) in [(Part::Not, '!'), (Part::Neg, '-')] {
            word.insert_str(0, &String::from_iter(has(part).then_some(prefix)));
        }
        if let Some(name) = names.filter(|_| slot.kind != Kind::Keyword) {
            let is_immediate = !matches!(slot.kind, Kind::Register(_) | Kind::Address(_));
            word += &format!("{}.{name}", if is_immediate { "/suffixed" } else { "" });
        }
        word.extend(slot.widths.get(&Part::Value).map(|width| format!(":{}", self.width(width))));
        if let Some(omit) = slot.omit {
            word += &match (omit.not, omit.value) {
                (true, _) => "?!".into(),
                (false, 0) => "?".into(),
                (false, value) => format!("?{value:#x}"),
            };
            word.extend(omit.with_previous.then_some("/with_previous"));
            word.extend(omit.with_next.then_some("/with_next"));
        }
        for part in Part::ALL.iter().filter(|part| part.is_flag()) {
            match (slot.parts.get(part), named.as_ref().and_then(|it| it.parts.get(part))) {
                (Some(own), offered) if Some(own) != offered => {
                    word += &format!("/{}={}", part.word(), bits(own))
                }
                (None, Some(_)) if *part == Part::Reuse && takes_reuse => word += "/reuse=-",
                _ => {}
            }
        }
        word.extend(
            (slot.zero_base != ZeroBase::Kept).then(|| format!("/{}", slot.zero_base.word())),
        );
        word + if slot.joined { "/joined" } else { "" }
    }

    fn address(&mut self, slot: &Slot, space: Space) -> String {
        let mut term = |part| {
            let mut word = slot.parts.contains_key(&part).then(|| self.number(slot, part).0)?;
            word.extend(slot.widths.get(&part).map(|width| format!(":{}", self.width(width))));
            Some(word)
        };
        let bank = term(Part::Bank).map(|bank| format!("[{bank}]")).unwrap_or_default();
        let terms =
            Vec::from_iter([Part::Base, Part::Uniform, Part::Value].into_iter().filter_map(term));
        format!(
            "{}{bank}[{}]",
            if space == Space::Memory { "" } else { space.word() },
            terms.join("+")
        )
    }

    /// One register or number of an operand, and the common operand that it is, if any.
    fn number(&self, slot: &Slot, part: Part) -> (String, Option<Slot>) {
        let field = &slot.parts[&part];
        let kind = match slot.kind {
            Kind::Address(_) => slot.kind.file(part).map_or(Kind::Integer, Kind::Register),
            kind => kind,
        };
        let is_it = |it: &Slot| it.kind == kind && it.parts.get(&Part::Value) == Some(field);
        match self.operands.iter().find(|(_, known)| is_it(known)) {
            Some((name, known)) => (name.clone(), Some(known.clone())),
            None if kind == Kind::Integer && field.signed => {
                (format!("signed({})", bits(field)), None)
            }
            None => (format!("{}({})", kind.word(), bits(field)), None),
        }
    }
}

fn bits(field: &Field) -> String {
    let mut text = field.bits.text();
    text.extend((field.shift > 0).then(|| format!("*{}", 1u64 << field.shift)));
    text.extend((field.flip != 0 || field.bits.width() == 0).then(|| format!("^{}", field.flip)));
    text.extend((field.bias != 0).then(|| format!("+{}", field.bias)));
    text
}
