//! Spells forms, and the fields that they need, in the spec's notation.

use gpuisa_spec_compiler::sass::{
    Architecture, Bits, Control, File, Form, NamedField, Pattern, Slot, Spec, Table, Width,
    control_name, is_reserved,
};

const LINE_LENGTH: usize = 120;

/// The lines for a block, and those for `oddities.txt`.
#[derive(Default)]
pub struct Lines {
    pub regular: String,
    pub odd: String,
}

pub struct Speller<'a> {
    spec: &'a Spec,
    architecture: &'a Architecture,
    /// The common operands that the block can use.
    pub operands: Vec<&'a (String, Slot)>,
    /// The fields that the block has on any architecture.
    fields: Vec<&'a NamedField>,
    /// The name of each definition so far, and what it says.
    defined: Vec<(String, String)>,
    lines: Lines,
}

impl<'a> Speller<'a> {
    pub fn new(
        spec: &'a Spec,
        architecture: &'a Architecture,
        operands: Vec<&'a (String, Slot)>,
        fields: Vec<&'a NamedField>,
    ) -> Self {
        Self { spec, architecture, operands, fields, defined: Vec::new(), lines: Lines::default() }
    }

    /// Forms that differ only in their encoding share a line.
    pub fn forms(mut self, forms: &[&Form]) -> Lines {
        let mut rows: Vec<(Vec<&str>, Vec<String>)> = Vec::new();
        for form in forms {
            let (encoding, row) = (self.architecture.encoding(form), self.form(form));
            match rows.last_mut() {
                Some((encodings, last)) if *last == row => encodings.push(encoding),
                _ => rows.push((vec![encoding], row)),
            }
        }
        self.lines.regular += "  each -\n";
        for (encodings, row) in rows {
            let Lines { regular, odd } = &mut self.lines;
            let text = if is_reserved(&row[0]) { odd } else { regular };
            *text += &wrapped(&format!("form {} {}", encodings.join(","), row[0]));
            text.extend(row[1..].iter().map(|alias| wrapped(alias)));
        }
        self.lines
    }

    /// Its line without the encoding, and then its aliases.
    fn form(&mut self, form: &Form) -> Vec<String> {
        let layout = &self.architecture.layout;
        let (control, has_reuse) = match control_name(self.spec, layout, form) {
            Some((name, has_reuse)) => (name.to_owned(), has_reuse),
            None => (self.define("control ", "rules", rules(form.control), ""), true),
        };
        let guard = form.guard.map_or("-", File::word);
        let mut words = Vec::from_iter((form.guard != Some(File::P)).then(|| format!("@{guard}")));
        words.push(form.modifiers.iter().map(|table| format!(".{}", self.table(table))).collect());
        for (index, slot) in form.slots.iter().enumerate() {
            let is_last = index + 1 == form.slots.len();
            let mark = if index + 1 == form.results {
                " <-"
            } else if is_last {
                ""
            } else {
                ","
            };
            words.push(self.operand(slot, has_reuse && index >= form.results) + mark);
        }
        let fixed = Pattern::new(form.fixed.mask & !layout.code_mask(), form.fixed.value);
        words.extend([control, requirements(fixed)]);
        words.extend(form.exceptions.iter().map(|it| format!("unless {}", conditions(*it, "&"))));
        let aliases = form.aliases.iter().map(|alias| {
            let suffix =
                if alias.suffix.is_empty() { "-".into() } else { format!(".{}", alias.suffix) };
            let one_of =
                (alias.one_of != 0).then(|| format!("one_of:{}", Bits::of(alias.one_of).text()));
            format!("alias {suffix} {} {}", requirements(alias.pattern), one_of.unwrap_or_default())
        });
        [words.join(" ")].into_iter().chain(aliases).collect()
    }

    /// A fixed spelling as it is, or the name of a field.
    pub fn table(&mut self, table: &Table) -> String {
        let is_plain = |it: &&str| !it.contains('.') && !it.starts_with(char::is_lowercase);
        if let Some(spelling) = table.get(0).filter(is_plain).filter(|_| table.bits.width() == 0) {
            return spelling.into();
        }
        let words = table.choices().map(|it| it.1).filter(|it| !it.is_empty() && !is_reserved(it));
        let words = Vec::from_iter(words);
        let first = words.first().copied().unwrap_or("reserved");
        let is_like = |it: &&&NamedField| {
            table.bits.mask() & !it.table.bits.mask() == 0
                && words.iter().all(|&word| it.table.choices().any(|(_, known)| known == word))
        };
        let known = self.fields.iter().find(is_like).filter(|_| !words.is_empty());
        let invented =
            format!("has_{}", first.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_"));
        let (name, note) = known.map_or((&*invented, ""), |it| (&it.name, &it.note));
        let regular = table.entries.iter().map(|entry| match entry.as_deref() {
            Some("") => "-",
            Some(word) if !is_reserved(word) => word,
            _ => "_",
        });
        let odd = table.entries.iter().enumerate().filter_map(|(value, entry)| {
            let word = entry.as_deref().filter(|word| is_reserved(word))?;
            let marks = [("?", format!("???{value}")), ("!", format!("INVALID{value}"))];
            Some(format!(
                "{value}={}",
                marks.iter().find(|it| it.1 == word).map_or(word, |it| it.0)
            ))
        });
        let bits = Some(table.bits.text()).filter(|it| !it.is_empty()).unwrap_or("-".into());
        let body = format!("{bits} {}\n{}", runs(regular), Vec::from_iter(odd).join(" "));
        self.define("", name, body, note)
    }

    pub fn width(&mut self, Width { bits, counts }: &Width) -> String {
        let counts = Vec::from_iter(counts.iter().map(u8::to_string));
        match &counts[..] {
            [count] => count.clone(),
            _ => {
                let body = format!("{} {}", bits.text(), runs(counts.iter().map(String::as_str)));
                self.define("width ", "registers", body, "")
            }
        }
    }

    /// The name of a definition, which is written out the first time. A second line of `body` is an oddity.
    fn define(&mut self, keyword: &str, wish: &str, body: String, note: &str) -> String {
        let whole = format!("{keyword}{body}");
        if let Some((name, _)) = self.defined.iter().find(|(_, known)| *known == whole) {
            return name.clone();
        }
        let (mut name, mut letters) = (wish.to_owned(), ('b'..='z').cycle().zip(1..));
        while self.defined.iter().any(|(known, _)| *known == name)
            && let Some((letter, count)) = letters.next()
        {
            name = format!("{wish}_{}", letter.to_string().repeat(1 + count / 26));
        }
        let (regular, odd) = body.split_once('\n').unwrap_or((&body, ""));
        let line = wrapped(&format!("{keyword}{name} {regular}"));
        let noted = format!("{}  # {note}\n", line.trim_end());
        self.lines.regular +=
            if note.is_empty() || noted.len() > LINE_LENGTH { &line } else { &noted };
        self.lines.odd.extend((!odd.is_empty()).then(|| wrapped(&format!("{name} {odd}"))));
        self.defined.push((name.clone(), whole));
        name
    }
}

fn rules(control: Control) -> String {
    let sets = [
        ("stall", control.stalls),
        ("stall_with_yield", control.stalls_with_yield),
        ("reuse=0 any_reuse", control.reuse),
        ("reuse_with_yield", control.reuse_with_yield),
    ];
    let sets = sets.into_iter().filter(|(_, set)| *set != 0);
    let sets = sets.map(|(name, set)| format!("{name}={}", Bits::of(set.into()).text()));
    let flags = [
        ("write_barrier", control.write_barrier),
        ("read_barrier", control.read_barrier),
        ("no_wait", !control.wait),
    ];
    let flags = flags.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
    Vec::from_iter(sets.chain(flags)).join(" ")
}

pub fn requirements(pattern: Pattern) -> String {
    if pattern.mask == 0 { String::new() } else { format!("if {}", conditions(pattern, " ")) }
}

/// A condition for each run of bits.
fn conditions(pattern: Pattern, joint: &str) -> String {
    let condition = |(start, width): (u8, u8)| {
        let bits = Bits((start..start + width).collect());
        format!("{}={}", bits.text(), bits.get(pattern.value))
    };
    Vec::from_iter(Bits::of(pattern.mask).runs().into_iter().map(condition)).join(joint)
}

/// The values of a field, with runs counted and without the last gaps.
fn runs<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut words = Vec::from_iter(words);
    while words.pop_if(|word| *word == "_").is_some() {}
    let spell = |run: &[&str]| match run.len() {
        3..=255 => format!("{}*{}", run[0], run.len()),
        _ => run.join(" "),
    };
    Vec::from_iter(words.chunk_by(|one, other| one == other).map(spell)).join(" ")
}

/// A line of a block, broken where it would be too long.
pub fn wrapped(text: &str) -> String {
    let mut lines = vec![String::from(" ")];
    for word in text.split_whitespace() {
        if lines.last().is_some_and(|line| line.len() + 1 + word.len() > LINE_LENGTH) {
            lines.push("     ".into());
        }
        lines.last_mut().into_iter().for_each(|line| line.extend([" ", word]));
    }
    lines.join("\n") + "\n"
}
