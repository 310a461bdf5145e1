//! Small helpers for writing Rust source.

use std::fmt::Display;

/// An array expression.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(",\n"))
}

/// A spec's name as the name of a Rust constant.
pub fn constant_name(name: &str) -> String {
    let name = name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
    format!("{prefix}{name}")
}

/// A macro `name!(callback)` that calls `callback! { CONSTANT "name" number, .. }`, so that the
/// core can give the numbers its own types.
pub fn for_each_macro<'a>(name: &str, items: impl IntoIterator<Item = (&'a str, u16)>) -> String {
    let mut taken = std::collections::BTreeSet::new();
    let mut item = |(name, number): (&str, u16)| {
        let mut constant = constant_name(name);
        // SASS has both `.X2` and `.x2`. The one that is numbered first has the plain name.
        if !taken.insert(constant.clone()) {
            constant += if name == name.to_uppercase() { "_UPPER" } else { "_LOWER" };
        }
        format!("{constant} {name:?} {number},\n")
    };
    let items: String = items.into_iter().map(&mut item).collect();
    format!(
        "/// Calls the given macro with each constant's identifier, name and number.\n\
         #[macro_export]\n\
         macro_rules! {name} {{ ($callback:ident) => {{ $callback! {{ {items} }} }} }}\n"
    )
}

/// The expression for these flags of a `bitflags` type.
pub fn union(type_name: &str, flags: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut flags: Vec<_> = flags.into_iter().map(|flag| constant_name(flag.as_ref())).collect();
    flags.sort();
    flags.dedup();
    let members: String = flags.iter().map(|flag| format!(".union({type_name}::{flag})")).collect();
    format!("{type_name}::empty(){members}")
}

/// The index of `item` in a table, to which it is added if it is new.
pub fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> usize {
    table.iter().position(|it| *it == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    })
}

/// The number that has a bit for each that is a member.
pub fn bit_set(members: impl Iterator<Item = bool>) -> u128 {
    members.zip(0..).fold(0, |set, (is_member, bit)| set | u128::from(is_member) << bit)
}
