//! AMD's numbered names: opcodes, modifiers and encodings.

use crate::types::numbers::constants;
use crate::{Encoding, Modifier, Opcode};

constants! {
    /// Opcodes. One that a later generation only renamed has a constant for each name.
    op: Opcode from for_each_amd_opcode, for_each_amd_opcode_alias
}

constants! {
    /// Modifiers. One that text spells by name, such as `dpp_ctrl`, takes the value of its field.
    modifier: Modifier from for_each_amd_modifier
}

constants! {
    /// Encodings.
    encoding: Encoding from for_each_amd_encoding
}
