//! Makes one line of the forms that differ only in the kinds of their sources.

use std::collections::BTreeMap;

use super::names::Names;
use super::words::Row;

/// An operand for each of some variants.
type Choices = BTreeMap<u128, String>;

/// One `form` line.
pub struct Line {
    /// A bit for each architecture.
    pub architectures: u32,
    pub rows: BTreeMap<u128, Row>,
    /// The variants that only the architectures with constant sources have.
    pub older: Vec<u128>,
}

/// Puts each row into the first line that has the same modifiers and conditions, and lacks its variant.
/// `older` has a bit for each architecture with constant sources.
pub fn lines(rows: BTreeMap<(Row, u128), u32>, older: u32) -> Vec<Line> {
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(_, architectures)| architectures.count_zeros());
    let mut lines: Vec<Line> = Vec::new();
    for ((row, variant), architectures) in rows {
        let outline = |row: &Row| {
            let arrow = row.operands.iter().position(|word| word == "<-");
            (row.head.clone(), row.tail.clone(), row.aliases.clone(), row.operands.len(), arrow)
        };
        let fits = |line: &&mut Line| {
            let differences = |other: &Row| {
                other.operands.iter().zip(&row.operands).filter(|(a, b)| a != b).count()
            };
            [line.architectures, line.architectures & older].contains(&architectures)
                && !line.rows.contains_key(&variant)
                && line
                    .rows
                    .values()
                    .all(|other| outline(other) == outline(&row) && differences(other) <= 2)
        };
        match lines.iter_mut().find(fits) {
            Some(line) => {
                line.older.extend((line.architectures != architectures).then_some(variant));
                line.rows.insert(variant, row);
            }
            None => {
                lines.push(Line { architectures, rows: [(variant, row)].into(), older: Vec::new() })
            }
        }
    }
    lines.sort_by_key(|line| {
        let first = line.rows.first_key_value().map(|(variant, row)| (row.head.clone(), *variant));
        (line.architectures.trailing_zeros(), line.architectures.leading_zeros(), first)
    });
    lines
}

impl Line {
    pub fn first(&self) -> &Row {
        self.rows.values().next().expect("a line starts with one row")
    }

    /// What each variant has as the operand at `index`, unless all have the same.
    fn choices(&self, index: usize) -> Option<Choices> {
        let differs =
            self.rows.values().any(|row| row.operands[index] != self.first().operands[index]);
        differs.then(|| {
            self.rows.iter().map(|(variant, row)| (*variant, row.operands[index].clone())).collect()
        })
    }
}

/// The sources of all lines. One serves every line whose choices are among its own.
pub struct Sources<'a> {
    all: Vec<Choices>,
    encodings: &'a BTreeMap<u128, String>,
}

impl<'a> Sources<'a> {
    pub fn new<'b>(
        lines: impl Iterator<Item = &'b Line>,
        encodings: &'a BTreeMap<u128, String>,
    ) -> Self {
        let columns = lines.flat_map(|line| {
            (0..line.first().operands.len()).filter_map(|index| line.choices(index))
        });
        let mut wanted: Vec<Choices> = columns.collect();
        wanted.sort_by_key(|choices| std::cmp::Reverse(choices.len()));
        let mut all: Vec<Choices> = Vec::new();
        for choices in wanted {
            let is_compatible = |known: &&mut Choices| {
                features(known) == features(&choices)
                    && choices.iter().any(|(variant, _)| known.contains_key(variant))
                    && choices
                        .iter()
                        .all(|(variant, word)| known.get(variant).is_none_or(|other| other == word))
            };
            let shared = |known: &&mut Choices| {
                choices.keys().filter(|variant| known.contains_key(variant)).count()
            };
            match all.iter_mut().filter(is_compatible).rev().max_by_key(shared) {
                Some(known) => known.extend(choices),
                None => all.push(choices),
            }
        }
        Self { all, encodings }
    }

    /// The words of a line's operands.
    pub fn operands(&self, line: &Line, names: &mut Names) -> Vec<String> {
        let mut word = |(index, word): (usize, &String)| {
            let Some(choices) = line.choices(index) else { return word.clone() };
            let has_all = |known: &&Choices| {
                features(known) == features(&choices)
                    && choices.iter().all(|(variant, word)| known.get(variant) == Some(word))
            };
            self.name(self.all.iter().find(has_all).unwrap_or(&choices), names)
        };
        line.first().operands.iter().enumerate().map(&mut word).collect()
    }

    fn name(&self, choices: &Choices, names: &mut Names) -> String {
        let mut words: Vec<(Vec<&str>, &str)> = Vec::new();
        for (variant, word) in choices {
            let encoding = self.encodings[variant].as_str();
            match words.iter_mut().find(|(_, known)| known == word) {
                Some((encodings, _)) => encodings.push(encoding),
                None => words.push((vec![encoding], word)),
            }
        }
        let has_reuse = |flag| words.iter().any(|(_, word)| word.contains(flag));
        let stem = match words[0].1.split('/').next().unwrap_or_default() {
            "Rb" | "Rc" | "URb" | "URc" if has_reuse("reuse_c") => "C".to_owned(),
            "Rc" | "URc" if !has_reuse("reuse_b") => "C".into(),
            "Rb" | "Rc" | "URb" | "URc" | "Const" => "B".into(),
            other => other.split('_').next().unwrap_or(other).replace(['<', '>', '\''], "") + "s",
        };
        let name =
            [stem.as_str()].into_iter().chain(features(choices)).collect::<Vec<_>>().join("_");
        let body: Vec<_> = words
            .iter()
            .map(|(encodings, word)| format!("{}:{word}", encodings.join(",")))
            .collect();
        names.name(("source", body.join(" ")), &[name])
    }
}

/// What sets a source apart from others in the same place, as parts of its name.
fn features(choices: &Choices) -> Vec<&'static str> {
    const MARKS: [(&str, &str); 10] = [
        (" F16", "f16"),
        (" BF16", "bf16"),
        (" F32", "f32"),
        (" F64", "f64"),
        (" SImm", "signed"),
        ("/neg", "neg"),
        ("/abs", "abs"),
        ("/not", "not"),
        ("/.", "part"),
        ("x=", "wide"),
    ];
    let all: String = choices.values().flat_map(|word| [" ", word]).collect();
    let marked =
        MARKS.into_iter().filter(|(mark, _)| all.contains(mark)).map(|(_, feature)| feature);
    marked.chain((!all.contains("/reuse") && all.contains(" R")).then_some("noreuse")).collect()
}
