//! The spellings of a field's values.

use crate::source::{Line, Result};

/// Writes what `words` say into `entries`, from the value 0 on.
pub fn spell(line: &Line, words: &[String], entries: &mut [Option<String>]) -> Result<()> {
    let (count, mut value) = (entries.len(), 0);
    for word in words {
        let word = match word.split_once('=') {
            Some((start, word)) => {
                value = line.number(start)?;
                word
            }
            None => word,
        };
        let (word, repeats) = match word.split_once('*') {
            Some((word, "")) => (word, count.saturating_sub(value)),
            Some((word, repeats)) => (word, line.number::<u8>(repeats)?.into()),
            None => (word, 1),
        };
        let spellings = products(line, word)?;
        for spelling in std::iter::repeat_n(&spellings, repeats).flatten() {
            let too_many = || line.error(format!("the field has only {count} values"));
            *entries.get_mut(value).ok_or_else(too_many)? = entry(spelling, value);
            value += 1;
        }
    }
    Ok(())
}

/// Gives each value that has no spelling the one that `mark` stands for.
pub fn fill(mark: &str, entries: &mut [Option<String>]) {
    let gaps = entries.iter_mut().enumerate().filter(|(_, entry)| entry.is_none());
    gaps.for_each(|(value, gap)| *gap = entry(mark, value));
}

fn entry(word: &str, value: usize) -> Option<String> {
    match word {
        "_" => None,
        "-" => Some(String::new()),
        "?" => Some(format!("???{value}")),
        "!" => Some(format!("INVALID{value}")),
        _ => {
            let names = Vec::from_iter(word.split('.').filter(|name| !name.is_empty()));
            Some(names.join(".").replace('%', &value.to_string()))
        }
    }
}

/// Multiplies out `(A|B)` and `(8..256/8)`. The last brackets change fastest, and `-` in them is nothing.
fn products(line: &Line, word: &str) -> Result<Vec<String>> {
    let Some((head, rest)) = word.split_once('(') else { return Ok(vec![word.to_owned()]) };
    let (inner, tail) = rest.split_once(')').ok_or_else(|| line.error("a `)` is missing"))?;
    let steps = inner.split_once("..").and_then(|(first, it)| Some((first, it.split_once('/')?)));
    let choices: Vec<String> = match steps {
        Some((first, (last, step))) => {
            let numbers = line.number::<u16>(first)?..=line.number(last)?;
            numbers.step_by(line.number::<usize>(step)?.max(1)).map(|it| it.to_string()).collect()
        }
        None => inner.split('|').map(|it| it.trim_matches('-').to_owned()).collect(),
    };
    let tails = products(line, tail)?;
    let all =
        choices.iter().flat_map(|it| tails.iter().map(move |tail| format!("{head}{it}{tail}")));
    Ok(all.collect())
}
