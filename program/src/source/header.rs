//! The lines that llvm-objdump and cuobjdump put around their instructions.

use crate::source::statement::split_name;
use crate::source::text::Span;

pub enum Header<'a> {
    /// It says nothing about the code.
    Remark,
    /// `Fatbin elf code:`, behind which properties follow.
    Fatbin,
    /// The head of a table of sections or symbols, which runs up to the first [`Section`](Self::Section).
    Table,
    /// `code for sm_90`
    Target(Span<'a>),
    /// `Disassembly of section .text:`
    Section(Span<'a>),
    /// `Function : name`, which is a section of its own.
    Function(Span<'a>),
    /// `0000000000001700 <name>:`
    Symbol { address: Option<u64>, name: Span<'a> },
    /// `...`, for zeros up to the next address.
    Zeros(Span<'a>),
}

impl<'a> Header<'a> {
    /// `line` has no blanks at its start.
    #[inline]
    pub fn read(line: Span<'a>) -> Option<Self> {
        match line.text.as_bytes() {
            // Most lines leave here. Only a file's name can start as they do.
            [b'a'..=b'z', b'_', .., last]
            | [b'[', .., last]
            | [b'.', b'a'..=b'z' | b'L', .., last]
                if !matches!(last, b'u' | b'U' | b' ' | b'\t') =>
            {
                None
            }
            _ => Self::read_any(line.trim_end()),
        }
    }

    fn read_any(line: Span<'a>) -> Option<Self> {
        let text = line.text;
        let ends_with = |end: &str| {
            let start = text.len().checked_sub(end.len());
            start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes()))
        };
        if ends_with("elf64-amdgpu") && line.split_comment().1.text.is_empty() {
            return Some(Self::Remark);
        }
        Some(match text.as_bytes().first()? {
            b'.' if text == "..." => Self::Zeros(line),
            b'.' | b'=' if text.len() > 3 && text.trim_matches(['.', '=']).is_empty() => {
                Self::Remark
            }
            b'0'..=b'9' | b'<' | b'a'..=b'f' if let Some(header) = Self::addressed(line) => header,
            _ => {
                let after = |words: &str| keywords(line, words);
                let without_colon = |name: Span<'a>| Some(name.part(name.text.strip_suffix(':')?));
                match () {
                    () if let Some(name) = after("code for") => Self::Target(name),
                    () if let Some(name) = after("Function :") => Self::Function(name),
                    () if let Some(name) = after("Disassembly of section") => {
                        Self::Section(without_colon(name)?)
                    }
                    () if after("Fatbin").is_some() && ends_with("code:") => Self::Fatbin,
                    () if after("Idx Name").is_some() || text == "SYMBOL TABLE:" => Self::Table,
                    () if after("member").is_some() && ends_with(":") => Self::Remark,
                    () => return None,
                }
            }
        })
    }

    /// A symbol, or one of the relocations that `llvm-objdump -r` lists.
    fn addressed(line: Span<'a>) -> Option<Self> {
        let (digits, rest) =
            line.split_at(line.text.bytes().take_while(u8::is_ascii_hexdigit).count());
        if let Some(rest) = rest.strip_prefix(":") {
            return rest.trim_start().strip_prefix("R_AMDGPU_").map(|_| Self::Remark);
        }
        let name = rest.trim_start().text.strip_prefix('<')?.strip_suffix(">:")?;
        Some(Self::Symbol {
            address: u64::from_str_radix(digits.text, 16).ok(),
            name: line.part(name),
        })
    }
}

/// What follows `words`, with any blanks behind each.
fn keywords<'a>(line: Span<'a>, words: &str) -> Option<Span<'a>> {
    line.strip_keyword(&words[..1])?;
    words.split(' ').try_fold(line, |rest, word| {
        Some(
            rest.strip_keyword(word)
                .filter(|rest| rest.text.starts_with([' ', '\t']))?
                .trim_start(),
        )
    })
}

/// Whether `line`, which llvm-mc would take for a comment, is one of C's directives.
pub fn is_for_preprocessor(line: Span) -> bool {
    const WORDS: [&str; 9] =
        ["if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include"];
    let Some(rest) = line.strip_prefix("#") else { return false };
    let (word, arguments) = split_name(rest.trim_start());
    // With a blank before it, the word may start a sentence.
    let is_plain =
        word.start == rest.start || matches!(arguments.without_comment().text, "0" | "1");
    is_plain && WORDS.iter().any(|it| it.eq_ignore_ascii_case(word.text))
}

/// Whether `line` is one of the properties behind [`Header::Fatbin`].
pub fn is_fatbin_property(line: Span) -> bool {
    line.text.contains('=')
        || ["compressed", "has debug info"].iter().any(|it| line.strip_keyword(it).is_some())
}
