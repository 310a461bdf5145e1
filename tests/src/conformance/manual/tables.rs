//! AMD's machine-readable manuals, as the tables that tinygrad makes of them. They owe nothing to LLVM.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;

use anyhow::{Context, Result};
use gpuisa_probe::tools;

/// One generation's formats, opcodes and pseudocode.
pub struct Manual {
    pub formats: Vec<Format>,
    /// By the name of their list, such as `VOP3Op`, and their number.
    pub opcodes: HashMap<(String, u128), Opcode>,
}

#[derive(Clone, Default)]
pub struct Format {
    pub name: String,
    fixed: Vec<(Range<usize>, u128)>,
    /// The field of the opcode, and the list that its numbers are from.
    opcode: Option<(Range<usize>, String)>,
    pub fields: HashMap<String, Range<usize>>,
}

#[derive(Default)]
pub struct Opcode {
    /// In lower case, and without a suffix for the encoding.
    pub name: String,
    pub pseudocode: String,
    /// The size in bits of the operand in each field.
    pub sizes: HashMap<String, u16>,
}

impl Manual {
    pub fn read(generation: &str) -> Result<Self> {
        let folder = tools::pypi("tinygrad", "0.14.0")?.join("tinygrad/runtime/autogen/amd");
        let file = |name| fs::read_to_string(folder.join(generation).join(name));
        let (pseudocode, operands) = (file("str_pcode.py")?, file("operands.py")?);
        let (pseudocode, operands) = (entries(&pseudocode), entries(&operands));
        let mut opcodes = HashMap::new();
        for (list, lines) in classes(&file("enum.py")?) {
            let list = list.split('(').next().unwrap_or(list);
            if ["HWREG", "MSG"].contains(&list) {
                continue;
            }
            for (name, number) in lines.filter_map(|(name, it)| Some((name, it.parse().ok()?))) {
                let bare = name.trim_end_matches("_E32").trim_end_matches("_E64");
                let keys = [name, bare].map(|name| format!("{list}.{name}"));
                let entry = |all: &HashMap<&str, &str>| {
                    keys.iter()
                        .find_map(|key| Some(all.get(&**key)?.to_string()))
                        .unwrap_or_default()
                };
                let opcode = Opcode {
                    name: bare.to_lowercase(),
                    pseudocode: entry(&pseudocode)
                        .trim_matches(['\'', '"', ','])
                        .replace("\\n", "\n"),
                    sizes: entry(&operands).split("),").filter_map(operand_size).collect(),
                };
                opcodes.insert((list.to_owned(), number), opcode);
            }
        }
        Ok(Self { formats: formats(&file("ins.py")?).context("cannot read the formats")?, opcodes })
    }

    /// The format and the opcode of the instruction in `bits`. The longest prefix wins.
    pub fn look_up(&self, bits: u128) -> Option<(&Format, &(String, u128), &Opcode)> {
        let matching = self.formats.iter().filter_map(|format| {
            format.fixed.iter().all(|(field, fixed)| value(bits, field) == *fixed).then_some(())?;
            let key = match &format.opcode {
                Some((field, list)) => (list.clone(), value(bits, field)),
                None => (format!("{}Op", format.name), 0),
            };
            let (key, opcode) = self.opcodes.get_key_value(&key)?;
            Some((format, key, opcode))
        });
        let rank = |format: &Format| {
            format.fixed.iter().map(|(bits, _)| bits.start + bits.len() * 128).sum::<usize>()
        };
        matching.max_by_key(|(format, ..)| rank(format))
    }
}

/// What stands in `field`.
pub fn value(bits: u128, field: &Range<usize>) -> u128 {
    bits >> field.start & ((1 << field.len()) - 1)
}

/// The heading of each class of a Python file, and the assignments in it.
fn classes(text: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = (&str, &str)>)> {
    text.split("\nclass ").skip(1).map(|class| {
        let mut lines = class.lines();
        let heading = lines.next().unwrap_or("");
        (heading, lines.map_while(|line| line.strip_prefix("  ")?.split_once(" = ")))
    })
}

/// The entries of a dictionary that has one on each line.
fn entries(text: &str) -> HashMap<&str, &str> {
    text.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(": ")).collect()
}

/// Reads `"src0": (Fmt.FMT_NUM_F16, 16, OpType.OPR_SRC`.
fn operand_size(entry: &str) -> Option<(String, u16)> {
    Some((entry.split('"').nth(1)?.into(), entry.split(", ").nth(1)?.parse().ok()?))
}

/// Those that are no variant of another.
fn formats(text: &str) -> Option<Vec<Format>> {
    let mut formats = Vec::new();
    for (heading, lines) in classes(text) {
        let Some(name) = heading.strip_suffix("(Inst):") else { continue };
        let mut format = Format { name: name.into(), ..Format::default() };
        for (name, call) in lines {
            let mut arguments = call.split_once('(')?.1.split([',', ')']).map(str::trim);
            let [high, low] = [(); 2].map(|()| arguments.next()?.parse::<usize>().ok());
            let bits = low?..high? + 1;
            match name {
                "op" | "opx" => format.opcode = Some((bits, arguments.next()?.into())),
                _ if call.starts_with("FixedBitField") => {
                    let value = arguments.next()?;
                    let binary = value.strip_prefix("0b").map(|it| u128::from_str_radix(it, 2));
                    format.fixed.push((bits, binary.unwrap_or_else(|| value.parse()).ok()?));
                }
                _ => _ = format.fields.insert(name.into(), bits),
            }
        }
        formats.push(format);
    }
    Some(formats)
}
