//! Metadata in YAML: its tree, and version 2's as the same values that later versions' MessagePack gives.

use rmpv::Value;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{Marker, ScanError, TScalarStyle};

use crate::Result;
use crate::error::{ensure, error};

/// How deeply metadata may nest.
pub const DEEPEST: usize = 64;

pub struct Tree {
    pub place: Marker,
    pub shape: Shape,
}

pub enum Shape {
    Scalar(String, TScalarStyle, Option<Tag>),
    List(Vec<Tree>),
    Map(Vec<(Tree, Tree)>),
    /// An alias, or a text without a document.
    Nothing,
}

/// The first document.
pub fn parse(text: &str) -> Result<Tree, ScanError> {
    let (mut parser, mut open) = (Parser::new_from_str(text), Vec::<(Marker, Vec<Tree>)>::new());
    loop {
        let (event, mut place) = parser.next_token()?;
        let shape = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == DEEPEST => {
                return Err(ScanError::new(place, "it nests too deeply"));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((place, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let children;
                (place, children) = open.pop().unwrap_or((place, Vec::new()));
                if event == Event::SequenceEnd {
                    Shape::List(children)
                } else {
                    let mut all = children.into_iter();
                    Shape::Map(std::iter::from_fn(|| all.next().zip(all.next())).collect())
                }
            }
            Event::Scalar(text, style, _, tag) => Shape::Scalar(text, style, tag),
            Event::Alias(_) | Event::StreamEnd => Shape::Nothing,
            _ => continue,
        };
        match open.last_mut() {
            Some((_, siblings)) => siblings.push(Tree { place, shape }),
            None => return Ok(Tree { place, shape }),
        }
    }
}

/// Version 2's values, and where each of its numbers starts in `text`.
pub fn read(text: &[u8]) -> Result<(Value, Vec<usize>)> {
    let tree = parse(String::from_utf8_lossy(text).trim_end_matches('\0'));
    let tree = tree.map_err(|why| error!(Damaged, "its metadata is not YAML: {why}"))?;
    let mut places = Vec::new();
    Ok((value(tree, &mut places), places))
}

fn value(tree: Tree, places: &mut Vec<usize>) -> Value {
    match tree.shape {
        Shape::Scalar(text, style, _) => match text.parse::<u64>() {
            Ok(number) if style == TScalarStyle::Plain => {
                places.push(tree.place.index());
                number.into()
            }
            _ => text.into(),
        },
        Shape::List(all) => all.into_iter().map(|it| value(it, places)).collect(),
        Shape::Map(all) => {
            let pair = |(key, it)| (value(key, places), value(it, places));
            Value::Map(all.into_iter().map(pair).collect())
        }
        Shape::Nothing => Value::Nil,
    }
}

/// `text` with the numbers that `new` has in place of those of `old`, and nothing else changed.
pub fn write(text: &[u8], (old, places): (Value, Vec<usize>), new: &Value) -> Result<Vec<u8>> {
    let (mut written, mut passed) = (Vec::new(), 0);
    for ((old, new), at) in numbers(&old).into_iter().zip(numbers(new)).zip(places) {
        if old != new {
            let old = old.to_string();
            let is_there = text.get(at..).is_some_and(|rest| rest.starts_with(old.as_bytes()));
            ensure!(is_there && passed <= at, Refused, "its metadata spells {old} in another way");
            written.extend([&text[passed..at], new.to_string().as_bytes()].concat());
            passed = at + old.len();
        }
    }
    Ok([&written, &text[passed..]].concat())
}

fn numbers(tree: &Value) -> Vec<u64> {
    match tree {
        Value::Array(all) => all.iter().flat_map(numbers).collect(),
        Value::Map(all) => all.iter().flat_map(|(key, it)| [key, it]).flat_map(numbers).collect(),
        _ => Vec::from_iter(tree.as_u64()),
    }
}
