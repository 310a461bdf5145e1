//! The opcodes and modifiers that Rust and C have constants for, by their names.

use std::sync::{Arc, LazyLock, Mutex};

use gpuisa::{Encoding, ErrorKind, Modifier, Opcode, RegisterFile, Target, Vendor, amd, sass};
use rustc_hash::FxHashMap;

use crate::fault::{Fault, Result};

macro_rules! pairs {
    ($($constant:ident $name:literal $number:literal,)*) => { &[$(($name, $number)),*] };
}

/// The numbers of one kind of thing, by name.
pub struct Names<T> {
    kind: &'static str,
    error: ErrorKind,
    by_name: LazyLock<FxHashMap<&'static str, T>>,
}

macro_rules! names {
    ($($constant:ident: $type:ty, $kind:literal, $error:ident, $($list:ident)+;)*) => {$(
        pub static $constant: Names<$type> = Names {
            kind: $kind,
            error: ErrorKind::$error,
            by_name: LazyLock::new(|| {
                let lists: &[&[(&str, _)]] = &[$(gpuisa_tables::$list!(pairs)),+];
                let pairs = lists.iter().copied().flatten();
                pairs.map(|&(name, number)| (name, <$type>::from_number(number))).collect()
            }),
        };
    )*};
}
names! {
    OPCODES:            Opcode,                "instruction",       UnknownMnemonic, for_each_amd_opcode for_each_amd_opcode_alias for_each_sass_opcode;
    AMD_MODIFIERS:      Modifier,              "modifier",          BadModifier,     for_each_amd_modifier;
    SASS_MODIFIERS:     Modifier,              "modifier",          BadModifier,     for_each_sass_modifier;
    ENCODINGS:          Encoding,              "encoding",          BadModifier,     for_each_amd_encoding for_each_sass_encoding;
    KEYWORDS:           sass::Keyword,         "operand",           BadOperand,      for_each_sass_keyword;
    SUFFIXES:           sass::Suffix,          "suffix",            BadOperand,      for_each_sass_suffix;
    HARDWARE_REGISTERS: amd::HardwareRegister, "hardware register", BadOperand,      for_each_amd_hardware_register;
    MESSAGES:           amd::Message,          "message",           BadOperand,      for_each_amd_message;
    DEPENDENCIES:       amd::Dependency,       "counter",           BadOperand,      for_each_amd_dependency;
}

impl<T: Copy> Names<T> {
    pub fn get(&self, name: &str) -> Result<T> {
        let unknown = || format!("there is no {} `{}`", self.kind, name.escape_debug());
        self.by_name.get(name).copied().ok_or_else(|| Fault::new(self.error, unknown()))
    }
}

pub fn modifier(target: Target, name: &str) -> Result<Modifier> {
    if target.vendor() == Vendor::Amd { &AMD_MODIFIERS } else { &SASS_MODIFIERS }.get(name)
}

pub fn register_file(name: &str) -> Result<RegisterFile> {
    let unknown = || format!("there is no register file `{}`", name.escape_debug());
    let found = (0..=u8::MAX).map_while(RegisterFile::from_number).find(|it| it.name() == name);
    found.ok_or_else(|| Fault::new(ErrorKind::BadOperand, unknown()))
}

/// A chip's opcodes by its own names, since generations disagree on what `v_add_u32` is.
#[derive(Clone)]
pub struct Opcodes(Arc<FxHashMap<Box<str>, Opcode>>);

impl Opcodes {
    pub fn of(target: Target) -> Self {
        static BY_CHIP: LazyLock<Mutex<FxHashMap<&str, Opcodes>>> = LazyLock::new(Mutex::default);
        let own = |&opcode| Some(((*target.mnemonic(opcode)?).into(), opcode));
        let all = || Self(Arc::new(OPCODES.by_name.values().filter_map(own).collect()));
        BY_CHIP.lock().expect("no holder panics").entry(target.name()).or_insert_with(all).clone()
    }

    /// Another generation's name serves where the chip has none like it.
    pub fn get(&self, name: &str) -> Result<Opcode> {
        self.0.get(name).map_or_else(|| OPCODES.get(name), |&opcode| Ok(opcode))
    }
}
