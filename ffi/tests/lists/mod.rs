//! The spec's lists of numbers, and how C and C++ name their entries.

#![allow(dead_code, reason = "each test uses its own part")]

pub struct List {
    pub name: &'static str,
    /// What follows `GPUISA_`.
    pub c_prefix: &'static str,
    /// What follows `gpuisa::`, if C++ has names of its own.
    pub cpp_prefix: Option<&'static str>,
    /// Each Rust constant, and its number.
    pub entries: Vec<(&'static str, u32)>,
}

macro_rules! pairs {
    ($($constant:ident $name:literal $number:literal,)*) => {[$((stringify!($constant), $number as u32)),*]};
}

macro_rules! lists {
    ($($name:ident $c_prefix:literal $cpp_prefix:literal $($each:ident)+;)*) => {
        vec![$(List {
            name: stringify!($name),
            c_prefix: $c_prefix,
            cpp_prefix: Some($cpp_prefix).filter(|prefix| !prefix.is_empty()),
            entries: [$(&gpuisa_tables::$each!(pairs)[..]),+].concat(),
        }),*]
    };
}

pub fn all() -> Vec<List> {
    lists! {
        TARGETS             "TARGET_"         ""              for_each_chip;
        FILES               "FILE_"           ""              for_each_register_file;
        AMD_ENCODINGS       "ENCODING_"       "amd::AS_"      for_each_amd_encoding;
        AMD_MODIFIERS       "MODIFIER_"       "amd::"         for_each_amd_modifier;
        AMD_OPCODES         ""                "amd::"         for_each_amd_opcode for_each_amd_opcode_alias;
        HARDWARE_REGISTERS  "HW_REG_"         "amd::HW_REG_"  for_each_amd_hardware_register;
        MESSAGES            "MSG_"            "amd::MSG_"     for_each_amd_message;
        DEPENDENCIES        "DEPCTR_"         "amd::DEPCTR_"  for_each_amd_dependency;
        DESCRIPTOR_FIELDS   "DESCRIPTOR_"     ""              for_each_amd_descriptor_field;
        SASS_ENCODINGS      "SASS_ENCODING_"  "sass::AS_"     for_each_sass_encoding;
        SASS_KEYWORDS       "SASS_KEYWORD_"   ""              for_each_sass_keyword;
        SASS_SUFFIXES       "SASS_SUFFIX_"    ""              for_each_sass_suffix;
        SASS_MODIFIERS      "SASS_MODIFIER_"  "sass::DOT_"    for_each_sass_modifier;
        SASS_OPCODES        "SASS_"           "sass::"        for_each_sass_opcode;
    }
}

/// Behind a prefix, a name needs no underscore before its digits.
pub fn plain(constant: &str) -> &str {
    constant.trim_start_matches('_')
}
