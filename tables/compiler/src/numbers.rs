//! The append-only lists that give opcodes, modifiers, encodings and register files their numbers.

use std::collections::BTreeMap;

use crate::emit::{for_each_macro, list};
use crate::source::{Line, Result, Sources};

/// The first number of each SASS list. AMD's start at 0.
const SASS_BASE: u16 = 0x8000;

/// One append-only list.
pub struct List {
    /// Its path within the spec.
    pub file: String,
    base: u16,
    /// The names, in the order of their numbers.
    pub names: Vec<String>,
    numbers: BTreeMap<String, u16>,
}

impl List {
    fn parse(sources: &Sources, name: &str, base: u16) -> Result<Self> {
        let file = format!("numbers/{name}.txt");
        let (mut names, mut numbers) = (Vec::new(), BTreeMap::new());
        for (line, number) in sources.lines(&file).iter().zip(base..) {
            if line.number::<u16>(line.word(0)?)? != number {
                return Err(line.error(format!("the list only grows: this must be {number}")));
            }
            let name = line.word(1)?;
            if numbers.insert(name.to_owned(), number).is_some() {
                return Err(line.error(format!("`{name}` already has a number")));
            }
            names.push(name.to_owned());
        }
        Ok(Self { file, base, names, numbers })
    }

    /// The number of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<u16> {
        self.numbers.get(name).copied()
    }

    /// The number that the next name gets.
    pub fn next(&self) -> usize {
        usize::from(self.base) + self.names.len()
    }

    /// The number of `name`, which `line` uses.
    pub fn number(&self, name: &str, line: &Line) -> Result<u16> {
        self.find(name).ok_or_else(|| {
            let next = self.next();
            line.error(format!(
                "`{name}` has no number: append `{next} {name}` to spec/{}",
                self.file
            ))
        })
    }

    fn emit(&self, name: &str) -> String {
        for_each_macro(name, self.names.iter().map(String::as_str).zip(self.base..))
    }

    fn emit_names(&self, name: &str) -> String {
        let names = list(self.names.iter().map(|name| format!("{name:?}")));
        format!(
            "/// Names, by number from the vendor's first.\npub static {name}: &[&str] = &{names};\n"
        )
    }
}

/// The lists of one vendor.
pub struct VendorNumbers {
    /// Operations.
    pub opcodes: List,
    /// Modifiers.
    pub modifiers: List,
    /// Kinds of form.
    pub encodings: List,
}

impl VendorNumbers {
    fn parse(sources: &Sources, vendor: &str, base: u16) -> Result<Self> {
        let list = |name| List::parse(sources, &format!("{vendor}-{name}"), base);
        Ok(Self {
            opcodes: list("opcodes")?,
            modifiers: list("modifiers")?,
            encodings: list("encodings")?,
        })
    }

    fn emit(&self, vendor: &str) -> String {
        let upper = vendor.to_uppercase();
        [
            self.opcodes.emit(&format!("for_each_{vendor}_opcode")),
            self.modifiers.emit(&format!("for_each_{vendor}_modifier")),
            self.encodings.emit(&format!("for_each_{vendor}_encoding")),
            self.modifiers.emit_names(&format!("{upper}_MODIFIER_NAMES")),
            self.encodings.emit_names(&format!("{upper}_ENCODING_NAMES")),
        ]
        .concat()
    }
}

/// All the lists.
pub struct Numbers {
    /// AMD's.
    pub amd: VendorNumbers,
    /// NVIDIA's.
    pub sass: VendorNumbers,
    /// What AMD's `hwreg` names.
    pub hardware_registers: List,
    /// What its `sendmsg` names, each with its operation.
    pub messages: List,
    /// The counters of its `depctr`.
    pub dependencies: List,
    /// The operands of SASS that are names.
    pub sass_keywords: List,
    /// What can follow an operand of SASS.
    pub sass_suffixes: List,
    /// The register files of both.
    pub register_files: List,
}

impl Numbers {
    pub(crate) fn parse(sources: &Sources) -> Result<Self> {
        Ok(Self {
            amd: VendorNumbers::parse(sources, "amd", 0)?,
            sass: VendorNumbers::parse(sources, "sass", SASS_BASE)?,
            hardware_registers: List::parse(sources, "amd-hardware-registers", 0)?,
            messages: List::parse(sources, "amd-messages", 0)?,
            dependencies: List::parse(sources, "amd-dependencies", 0)?,
            sass_keywords: List::parse(sources, "sass-keywords", 1)?,
            sass_suffixes: List::parse(sources, "sass-suffixes", 1)?,
            register_files: List::parse(sources, "register-files", 0)?,
        })
    }

    pub(crate) fn emit(&self) -> String {
        [
            format!(
                "/// The first number of each SASS list.\npub const SASS_BASE: u16 = {SASS_BASE};\n"
            ),
            self.amd.emit("amd"),
            self.sass.emit("sass"),
            self.hardware_registers.emit("for_each_amd_hardware_register"),
            self.hardware_registers.emit_names("HARDWARE_REGISTER_NAMES"),
            self.messages.emit("for_each_amd_message"),
            self.messages.emit_names("MESSAGE_NAMES"),
            self.dependencies.emit("for_each_amd_dependency"),
            self.dependencies.emit_names("DEPENDENCY_NAMES"),
            self.register_files.emit("for_each_register_file"),
            self.register_files.emit_names("REGISTER_FILE_NAMES"),
        ]
        .concat()
    }
}
