//! The type of a value in YAML, which llvm-mc tells by its tag or else by its text, quoted or not.

use rmpv::Value;
use yaml_rust2::parser::Tag;

const TRUE: [&str; 11] = ["true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"];
const FALSE: [&str; 11] =
    ["false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"];
const RADIXES: [(&str, u32); 6] =
    [("0x", 16), ("0X", 16), ("0b", 2), ("0B", 2), ("0o", 8), ("0", 8)];

/// `None` if the text is not what its tag says.
pub fn typed(text: &str, tag: Option<&Tag>) -> Option<Value> {
    match tag.map(|tag| (&*tag.handle, &*tag.suffix)) {
        None | Some(("tag:yaml.org,2002:", "str")) => {
            let truth = || text.parse::<bool>().ok().map(Value::from);
            integer(text).or_else(truth).or_else(|| float(text)).or(Some(text.into()))
        }
        Some(("!", "int")) => integer(text),
        Some(("!", "bool")) => boolean(text),
        Some(("!", "float")) => float(text),
        Some(("!", "nil")) => Some(Value::Nil),
        Some(_) => Some(text.into()),
    }
}

pub fn integer(text: &str) -> Option<Value> {
    match text.strip_prefix('-') {
        Some(digits) => 0i64.checked_sub_unsigned(unsigned(digits)?).map(Value::from),
        None => unsigned(text).map(Value::from),
    }
}

fn unsigned(text: &str) -> Option<u64> {
    let prefixed = RADIXES.iter().find_map(|&(it, radix)| Some((text.strip_prefix(it)?, radix)));
    let (digits, radix) = prefixed.filter(|_| text != "0").unwrap_or((text, 10));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

fn boolean(text: &str) -> Option<Value> {
    (TRUE.contains(&text) || FALSE.contains(&text)).then(|| TRUE.contains(&text).into())
}

/// It has 32 bits if it is in their range. As for C's `strtod`, no text at all is 0.
fn float(text: &str) -> Option<Value> {
    let value: f64 = if text.is_empty() { 0.0 } else { text.trim_start().parse().ok()? };
    let is_in_range = (f64::from(f32::MIN_POSITIVE)..=f32::MAX.into()).contains(&value.abs());
    Some(if is_in_range { Value::F32(value as f32) } else { Value::F64(value) })
}
