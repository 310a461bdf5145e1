//! What `.section` states, with what a section's name implies.

use object::elf::*;

use super::text::Span;
use crate::Diagnostic;
use crate::model::unit::Section;

/// A name, which may go on behind a dot, with its type and flags.
const IMPLIED: [(&str, u32, u32); 13] = [
    (".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
    (".init", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
    (".fini", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
    (".rodata", SHT_PROGBITS, SHF_ALLOC),
    (".rodata1", SHT_PROGBITS, SHF_ALLOC),
    (".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE),
    (".data1", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE),
    (".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE),
    (".tdata", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS),
    (".tbss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS),
    (".init_array", SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE),
    (".fini_array", SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE),
    (".note", SHT_NOTE, 0),
];

const FLAGS: [(&str, u32); 9] = [
    ("aA", SHF_ALLOC),
    ("wW", SHF_WRITE),
    ("xX", SHF_EXECINSTR),
    ("e", SHF_EXCLUDE),
    ("M", SHF_MERGE),
    ("S", SHF_STRINGS),
    ("T", SHF_TLS),
    ("G", SHF_GROUP),
    ("R", SHF_GNU_RETAIN),
];

const TYPES: [(&str, u32); 5] = [
    ("progbits", SHT_PROGBITS),
    ("nobits", SHT_NOBITS),
    ("note", SHT_NOTE),
    ("init_array", SHT_INIT_ARRAY),
    ("fini_array", SHT_FINI_ARRAY),
];

pub struct SectionHeader {
    /// Without bytes, and without its group.
    pub section: Section,
    pub group: Option<String>,
    /// What tells it from others of its name.
    pub unique: String,
}

impl SectionHeader {
    pub fn named(name: &str) -> Self {
        let has = |start| {
            Span::new(name)
                .strip_keyword(start)
                .is_some_and(|it| it.text.is_empty() || it.text.starts_with('.'))
        };
        let implied = IMPLIED.into_iter().find(|(start, ..)| has(start));
        let (_, kind, flags) = implied.unwrap_or(("", SHT_PROGBITS, 0));
        let section =
            Section { name: name.into(), kind, flags: flags.into(), ..Section::default() };
        Self { section, group: None, unique: String::new() }
    }

    pub fn with_flags(mut self, flags: u32) -> Self {
        self.section.flags |= u64::from(flags);
        self
    }

    /// Takes what follows the name in `name, "flags", @type, entry size, group, comdat, unique, 1`, as far
    /// as it is right.
    pub fn state<'a>(
        &mut self,
        mut parts: impl Iterator<Item = Span<'a>>,
        end: Span<'a>,
    ) -> Result<(), Diagnostic> {
        let Some(flags) = parts.next() else { return Ok(()) };
        if flags.text.starts_with('#') {
            return [flags].into_iter().chain(parts).try_for_each(|word| self.state_word(word));
        }
        let letters = flags.split_string().ok_or_else(|| expected(flags, "flags in quotes"))?.0;
        for letter in letters.text.chars() {
            let (_, flag) =
                FLAGS.into_iter().find(|(it, _)| it.contains(letter)).ok_or_else(|| {
                    expected(letters, "some of the flags a, w, x, e, M, S, T, G and R")
                })?;
            self.section.flags |= u64::from(flag);
        }
        let mut parts = parts.peekable();
        if let Some(kind) = parts.next() {
            let name = kind.text.trim_matches(['@', '%', '"']);
            let found = TYPES.into_iter().find(|(it, _)| it.eq_ignore_ascii_case(name));
            self.section.kind =
                found.ok_or_else(|| expected(kind, "@progbits, @nobits or @note"))?.1;
        }
        if self.section.has_flag(SHF_MERGE) {
            let size = parts.next().unwrap_or(end);
            let number = size.text.parse().ok().filter(|&it| it > 0);
            self.section.entry_size = number.ok_or_else(|| expected(size, "an entry's size"))?;
        }
        if self.section.has_flag(SHF_GROUP) {
            let (group, linkage) = (parts.next().unwrap_or(end), parts.next().unwrap_or(end));
            self.group = Some(group.unquoted().text.into());
            if !linkage.text.eq_ignore_ascii_case("comdat") {
                return Err(expected(linkage, "a group's name and `comdat`"));
            }
        }
        if parts.next_if(|it| it.text.eq_ignore_ascii_case("unique")).is_some() {
            self.unique = parts.next().ok_or_else(|| expected(end, "a number"))?.text.into();
        }
        parts.next().map_or(Ok(()), |more| Err(expected(more, "the line to end")))
    }

    /// LLVM 14 writes flags as words.
    fn state_word(&mut self, word: Span) -> Result<(), Diagnostic> {
        self.section.flags |= u64::from(match word.text {
            "#alloc" => SHF_ALLOC,
            "#write" => SHF_WRITE,
            "#execinstr" => SHF_EXECINSTR,
            _ => return Err(expected(word, "#alloc, #write or #execinstr")),
        });
        Ok(())
    }
}

fn expected(place: Span, what: &str) -> Diagnostic {
    Diagnostic::error(place, format_args!("expected {what}"))
}
