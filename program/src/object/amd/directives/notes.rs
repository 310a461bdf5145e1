//! The notes that directives make: metadata from YAML, PAL's registers, and the target's name.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use rmpv::Value;
use yaml_rust2::scanner::TScalarStyle;

use super::fault::Fault;
use super::scalar::{integer, typed};
use super::schema::{self, Keys, Rule};
use crate::model::unit::System;
use crate::object::amd::notes::{ISA_NAME, METADATA, REGISTERS, note};
use crate::object::amd::yaml::{self, Shape, Tree};

/// For `.amdgpu_metadata`, or with [`System::Pal`] for `.amdgpu_pal_metadata`.
pub fn metadata_note(system: System, text: &str) -> Result<Vec<u8>, Fault> {
    let tree = yaml::parse(text).map_err(|why| {
        let line = why.marker().line().min(text.lines().count()).saturating_sub(1);
        Fault::new(line, format!("the metadata is not YAML: {}", why.info()))
    })?;
    let root = match system {
        System::Hsa(_) => value(&tree, schema::HSA, "the metadata")?,
        System::Pal => with_numbered_registers(value(&tree, Rule::Map(&[], &[]), "the metadata")?)?,
        System::Mesa => return Err(Fault::new(None, "a code object for Mesa has no metadata")),
    };
    Ok(packed_note(root))
}

/// The note that has `root` as MessagePack, with the keys of each map in order.
pub fn packed_note(mut root: Value) -> Vec<u8> {
    sort(&mut root);
    let mut contents = Vec::new();
    rmpv::encode::write_value(&mut contents, &root).expect("a vector takes all bytes");
    note(METADATA, &contents)
}

/// For `.amd_amdgpu_pal_metadata`, whose values are pairs of a register's number and some of its bits.
pub fn register_note(values: &[i64]) -> Vec<u8> {
    let mut registers = BTreeMap::<u32, u32>::new();
    for &[number, bits] in values.as_chunks().0 {
        *registers.entry(number as u32).or_default() |= bits as u32;
    }
    let words = registers.into_iter().flat_map(<[u32; 2]>::from);
    note(REGISTERS, &Vec::from_iter(words.flat_map(u32::to_le_bytes)))
}

/// For `.amd_amdgpu_isa`.
pub fn isa_note(name: &str) -> Vec<u8> {
    note(ISA_NAME, name.as_bytes())
}

fn fault(tree: &Tree, message: String) -> Fault {
    Fault::new(tree.place.line().saturating_sub(1), message)
}

/// `name` is what a message calls it.
fn value(tree: &Tree, rule: Rule, name: &str) -> Result<Value, Fault> {
    let must_be = |what: &str| fault(tree, format!("{name} must be {what}"));
    let value = match (&tree.shape, rule) {
        (Shape::Map(pairs), Rule::Any) => return map(tree, pairs, &[], &[]),
        (Shape::Map(pairs), Rule::Map(required, optional)) => {
            return map(tree, pairs, required, optional);
        }
        (Shape::List(items), Rule::Any) => {
            return items.iter().map(|it| value(it, rule, name)).collect();
        }
        (Shape::List(items), Rule::List(rule, length))
            if length.is_none_or(|it| it == items.len()) =>
        {
            let name = format!("each item of {name}");
            return items.iter().map(|it| value(it, *rule, &name)).collect();
        }
        (Shape::Scalar(text, TScalarStyle::Plain, None), _) if text.is_empty() => {
            return value(&Tree { shape: Shape::List(Vec::new()), ..*tree }, rule, name);
        }
        (Shape::Scalar(text, _, tag), _) => match typed(text, tag.as_ref()) {
            // A string serves as a number or a truth value if it reads as one.
            Some(Value::String(_)) if matches!(rule, Rule::Integer | Rule::Boolean) => {
                typed(text, None)
            }
            tagged => Some(tagged.ok_or_else(|| must_be("what its tag says"))?),
        },
        _ => None,
    };
    let text = value.as_ref().and_then(Value::as_str);
    match (rule, &value) {
        (Rule::Any, Some(value))
        | (Rule::Integer, Some(value @ Value::Integer(_)))
        | (Rule::Boolean, Some(value @ Value::Boolean(_)))
        | (Rule::Text, Some(value @ Value::String(_))) => Ok(value.clone()),
        (Rule::OneOf(all), Some(value)) if text.is_some_and(|it| all.contains(&it)) => {
            Ok(value.clone())
        }
        (Rule::Any, _) => Err(must_be("a value, a list or a map, and no alias")),
        (Rule::Integer, _) => Err(must_be("an integer")),
        (Rule::Boolean, _) => Err(must_be("true or false")),
        (Rule::Text, _) => Err(must_be("a string; `!str` before a value makes it one")),
        (Rule::OneOf(all), _) => Err(must_be(&format!("one of {}", all.join(", ")))),
        (Rule::List(_, Some(length)), _) => Err(must_be(&format!("a list of {length}"))),
        (Rule::List(..), _) => Err(must_be("a list")),
        (Rule::Map(..), _) => Err(must_be("a map")),
    }
}

fn map(
    tree: &Tree,
    pairs: &[(Tree, Tree)],
    required: Keys,
    optional: Keys,
) -> Result<Value, Fault> {
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for (key, item) in pairs {
        let Shape::Scalar(text, ..) = &key.shape else {
            return Err(fault(key, "a key must be a plain value".into()));
        };
        let name = format!("`{}`", text.escape_debug());
        let typed_key = typed(text, None).unwrap_or(Value::Nil);
        if !seen.insert(typed_key.to_string()) {
            return Err(fault(key, format!("{name} is repeated")));
        }
        let rule = required.iter().chain(optional).find(|it| it.0 == text);
        entries.push((typed_key, value(item, rule.map_or(Rule::Any, |it| it.1), &name)?));
    }
    match required.iter().find(|(key, _)| entries.iter().all(|it| it.0.as_str() != Some(key))) {
        Some((key, _)) => Err(fault(tree, format!("this map of the metadata lacks `{key}`"))),
        None => Ok(Value::Map(entries)),
    }
}

/// PAL's first pipeline always has registers, whose keys may be written as `0x2e12 (COMPUTE_PGM_RSRC1)`.
fn with_numbered_registers(mut root: Value) -> Result<Value, Fault> {
    let misshapen =
        || Fault::new(None, "`amdpal.pipelines` must list maps, and `.registers` be one");
    let empty = || Value::Map(Vec::new());
    let pipelines = entry(&mut root, "amdpal.pipelines", Value::Array(Vec::new()));
    let Some(Value::Array(pipelines)) = pipelines else { return Err(misshapen()) };
    pipelines.resize(pipelines.len().max(1), empty());
    let registers = entry(&mut pipelines[0], ".registers", empty());
    let Some(Value::Map(registers)) = registers else { return Err(misshapen()) };
    let mut seen = HashSet::new();
    for (key, _) in registers {
        if let Some(text) = key.as_str() {
            let number = text.split([' ', '(']).next().and_then(integer);
            let why = || format!("`{}` is no register's number", text.escape_debug());
            *key = number.ok_or_else(|| Fault::new(None, why()))?;
        }
        if !seen.insert(key.to_string()) {
            return Err(Fault::new(None, format!("the register {key} is repeated")));
        }
    }
    Ok(root)
}

/// What `map` has under `key`, which is `default` if it had nothing.
fn entry<'v>(map: &'v mut Value, key: &str, default: Value) -> Option<&'v mut Value> {
    let Value::Map(pairs) = map else { return None };
    let index = pairs.iter().position(|it| it.0.as_str() == Some(key)).unwrap_or_else(|| {
        pairs.push((key.into(), default));
        pairs.len() - 1
    });
    Some(&mut pairs[index].1)
}

fn sort(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(sort),
        Value::Map(pairs) => {
            pairs.sort_by(|(one, _), (other, _)| order(one, other));
            pairs.iter_mut().for_each(|(_, it)| sort(it));
        }
        _ => {}
    }
}

/// Integers, then truth values, floats and strings.
fn order(one: &Value, other: &Value) -> Ordering {
    fn rank(key: &Value) -> (Option<&str>, bool, Option<bool>, Option<u64>, Option<i64>) {
        (key.as_str(), key.is_f32() || key.is_f64(), key.as_bool(), key.as_u64(), key.as_i64())
    }
    let float = |key: &Value| key.as_f64().unwrap_or(0.0);
    rank(one).cmp(&rank(other)).then(float(one).total_cmp(&float(other)))
}
