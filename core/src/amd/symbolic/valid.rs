//! Which values of a symbolic field have a meaning.

use gpuisa_tables::symbols::{Symbols, Syntax};

/// An attribute's number stands above its channel.
pub(super) const CHANNEL_BITS: u32 = 2;

/// `gpr_idx` has a bit for each source and for the destination.
const INDEXED_OPERANDS: u32 = 4;

/// Whether text can spell `bits`. Most syntaxes take any plain number.
pub(crate) fn is_valid(symbols: &Symbols, syntax: Syntax, bits: u32) -> bool {
    match syntax {
        Syntax::Dpp16 => symbols.dpp_controls.allows(bits),
        Syntax::ExportTarget => symbols.export_targets.allows(bits),
        Syntax::Attribute => symbols.attributes.allows(bits >> CHANNEL_BITS),
        Syntax::InterpSlot => symbols.interpolation_slots.allows(bits),
        Syntax::Dim => symbols.dimensions.allows(bits),
        Syntax::SdwaSelect => symbols.sdwa_selects.allows(bits),
        Syntax::SdwaUnused => symbols.sdwa_unused.allows(bits),
        Syntax::MatrixFormat => symbols.matrix_formats.allows(bits),
        Syntax::MatrixScaleFormat => symbols.matrix_scale_formats.allows(bits),
        Syntax::GprIdx => bits < 1 << INDEXED_OPERANDS,
        _ => true,
    }
}
