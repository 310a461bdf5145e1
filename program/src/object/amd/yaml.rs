//! Version 2's metadata, which is YAML, as the same tree that later versions' MessagePack gives.

use rmpv::Value;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::Result;
use crate::error::{ensure, error};

/// The first document, and where each of its numbers starts in `text`. Aliases stand for nothing.
pub fn read(text: &[u8], deepest: usize) -> Result<(Value, Vec<usize>)> {
    let text = String::from_utf8_lossy(text);
    let mut parser = Parser::new_from_str(text.trim_end_matches('\0'));
    let (mut open, mut places) = (Vec::<Vec<Value>>::new(), Vec::new());
    loop {
        let next = parser.next_token();
        let (event, place) =
            next.map_err(|why| error!(Damaged, "its metadata is not YAML: {why}"))?;
        let value = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                ensure!(open.len() < deepest, Damaged, "its metadata nests too deeply");
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Value::Array(open.pop().unwrap_or_default()),
            Event::MappingEnd => {
                let mut all = open.pop().unwrap_or_default().into_iter();
                Value::Map(std::iter::from_fn(|| all.next().zip(all.next())).collect())
            }
            Event::Scalar(text, style, ..) => match text.parse::<u64>() {
                Ok(number) if style == TScalarStyle::Plain => {
                    places.push(place.index());
                    number.into()
                }
                _ => text.into(),
            },
            Event::Alias(_) | Event::StreamEnd => Value::Nil,
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) => parent.push(value),
            None => return Ok((value, places)),
        }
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
