//! Writes the checked architectures as the Rust source of the tables.

use std::collections::BTreeMap;

use super::{Architecture, Form, Group, Slot};
use crate::Shared;
use crate::emit::{constant_name, list};
use crate::names::{NameTable, Pool};
use crate::source::{Line, Result};

pub(super) fn tables(
    shared: &Shared,
    architectures: &[Architecture],
    features: &[&str],
) -> Result<String> {
    let mut opcodes = BTreeMap::new();
    for form in architectures.iter().flat_map(|architecture| &architecture.forms) {
        opcodes.insert(
            form.mnemonic.clone(),
            shared.numbers.sass.opcodes.number(&form.mnemonic, &form.line)?,
        );
    }
    let text = features.contains(&"text");
    let mut emitter =
        Emitter { shared, text, mnemonics: NameTable::new(&opcodes)?, statics: BTreeMap::new() };
    let mut code = emitter.mnemonics();
    let is_on = |name: &str| {
        shared
            .targets
            .isas
            .iter()
            .any(|isa| isa.name == name && features.contains(&isa.family.as_str()))
    };
    for architecture in architectures.iter().filter(|architecture| is_on(&architecture.name)) {
        code += &emitter.isa(architecture)?;
    }
    for ((kind, value), name) in &emitter.statics {
        code += &format!("static {name}: {kind} = {kind} {{ {value} }};\n");
    }
    Ok(code)
}

struct Emitter<'a> {
    shared: &'a Shared,
    text: bool,
    mnemonics: NameTable,
    /// The name of each group and slot, which all forms and architectures share, by type and members.
    statics: BTreeMap<(&'static str, String), String>,
}

impl Emitter<'_> {
    fn mnemonics(&self) -> String {
        let heading = "/// The opcode number of each mnemonic, whichever architecture has it.\npub static MNEMONICS: NameTable";
        if !self.text {
            return format!("{heading} = NameTable::EMPTY;\n");
        }
        let mut pool = Pool::default();
        let table = self.mnemonics.emit(&mut pool);
        format!("\n{heading} = {table};\nconst NAME_POOL: &str = {:?};\n", pool.text)
    }

    fn isa(&mut self, architecture: &Architecture) -> Result<String> {
        let Architecture { name, common, limits, forms } = architecture;
        let (mut rows, mut shapes, mut rows_by_opcode) = (Vec::new(), Vec::new(), Vec::new());
        for (index, form) in forms.iter().enumerate() {
            let shape = self.shape(architecture, form)?;
            let shape = shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
                shapes.push(shape);
                shapes.len() - 1
            });
            let opcode = self.shared.numbers.sass.opcodes.number(&form.mnemonic, &form.line)?;
            let (code, name) = (form.code, self.mnemonics.slot_of(&form.mnemonic));
            rows.push(format!(
                "Row {{ opcode: {opcode}, code: {code}, name: {name}, shape: {shape} }}"
            ));
            rows_by_opcode.push((opcode, index));
        }
        rows_by_opcode.sort_unstable();
        let codes = 0..forms.last().map_or(0, |last| last.code + 1);
        let fields = common.iter().map(|(name, bits)| format!("{name}: {bits:?},"));
        let limits = limits.iter().map(|(name, range)| format!("{name}: {range:?},"));
        Ok(format!(
            "/// {name}\npub static {}: Isa = Isa {{ common: Common {{ {} }}, rows: &{}, first_rows: &{}, rows_by_opcode: &{}, shapes: &{} }};\n",
            constant_name(name),
            fields.chain(limits).collect::<String>(),
            list(rows),
            list(codes.map(|code| forms.partition_point(|form| form.code < code))),
            list(rows_by_opcode.iter().map(|(_, index)| index)),
            list(shapes),
        ))
    }

    fn shape(&mut self, architecture: &Architecture, form: &Form) -> Result<String> {
        let (mask, fixed) = architecture.fixed(form);
        let others = !architecture.field("opcode").mask();
        let groups = form
            .groups
            .iter()
            .map(|group| self.group(group, &form.line))
            .collect::<Result<Vec<_>>>()?;
        let slots = form
            .slots
            .iter()
            .map(|slot| self.slot(slot, &form.line))
            .collect::<Result<Vec<_>>>()?;
        Ok(format!(
            "Shape {{ fixed_mask: {:#x}, fixed: {:#x}, ignored: {:#x}, encoding: {}, groups: &{}, slots: &{} }}",
            mask & others,
            fixed & others,
            form.ignored,
            self.shared.numbers.sass.encodings.number(&form.encoding, &form.line)?,
            list(groups),
            list(slots),
        ))
    }

    fn group(&mut self, group: &Group, line: &Line) -> Result<String> {
        let number = |name| self.shared.numbers.sass.modifiers.number(name, line).map(Some);
        let (mut choices, mut raw_modifier) = (Vec::new(), None);
        for (value, suffix) in &group.choices {
            let (is_default, is_reserved) =
                (suffix.is_empty(), suffix.starts_with("???") || suffix.starts_with("INVALID"));
            let modifier = if is_default || is_reserved { None } else { number(suffix)? };
            if is_reserved {
                raw_modifier = number(&group.field)?;
            }
            let text = if self.text { suffix } else { "" };
            choices.push(format!("Choice {{ value: {value}, modifier: {modifier:?}, is_default: {is_default}, text: {text:?} }}"));
        }
        let (bits, choices) = (group.bits, list(choices));
        Ok(self.share(
            "Group",
            format!("bits: {bits:?}, choices: &{choices}, raw_modifier: {raw_modifier:?}"),
        ))
    }

    fn slot(&mut self, slot: &Slot, line: &Line) -> Result<String> {
        let Slot { kind, value, bank, not, high, reuse, float, spaced } = slot;
        let codec = match kind.as_str() {
            "immediate" if *float => "Float32".into(),
            "immediate" => "Integer".into(),
            "c" => "Constant".into(),
            "cx" => "Bindless".into(),
            file => format!("Register({})", self.shared.numbers.register_files.number(file, line)?),
        };
        let spaced = *spaced && bank.width() != 0;
        Ok(self.share("Slot", format!(
            "codec: Codec::{codec}, value: {value:?}, bank: {bank:?}, not: {not:?}, high: {high:?}, reuse: {reuse:?}, spaced: {spaced}"
        )))
    }

    /// A reference to the one static that has these members.
    fn share(&mut self, kind: &'static str, members: String) -> String {
        let name = format!("{}_{}", constant_name(kind), self.statics.len());
        format!("&{}", self.statics.entry((kind, members)).or_insert(name))
    }
}
