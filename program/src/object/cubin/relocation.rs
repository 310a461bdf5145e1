//! Where each kind of relocation in a cubin puts its value.

use crate::model::{BitField, Half, RelocationField};

/// `None` for a kind that holds no address. The names are cuobjdump's, without `R_CUDA_`.
pub fn relocation_field(kind: u32) -> Option<RelocationField> {
    use Half::{High, Low, Whole};
    let (start, width, shift, half) = match kind {
        1 | 3 | 34 | 103 => (0, 32, 0, Whole), // 32, G32, FUNC_DESC_32, UNIFIED_32
        2 | 4 | 35 | 102 => (0, 64, 0, Whole), // 64, G64, FUNC_DESC_64, UNIFIED
        55 | 61 => (32, 32, 0, Whole),         // ABS32_32, FUNC_DESC32_32
        56 | 62 | 112 => (32, 32, 0, Low),     // ABS32_LO_32, FUNC_DESC32_LO_32, UNIFIED32_LO_32
        57 | 63 | 113 => (32, 32, 0, High),    // The same with HI
        58 => (34, 47, 2, Whole),              // ABS47_34
        59 => (32, 16, 0, Whole),              // ABS16_32
        60 => (32, 24, 0, Whole),              // ABS24_32
        64 => (40, 14, 2, Whole),              // CONST_FIELD19_40, without its bank
        66 => (38, 16, 0, Whole),              // CONST_FIELD21_38, without its bank
        70 => (0, 32, 0, Low),                 // 32_LO
        71 => (0, 32, 0, High),                // 32_HI
        74 => (40, 24, 0, Whole),              // ABS24_40
        100 => (44, 20, 0, Whole),             // ABS20_44
        115 => (37, 17, 0, Whole),             // CONST_FIELD22_37, without its bank
        // These keep eight lower bits at bit 16. They come with sm_90, where every addend is explicit.
        75 => (34, 47, 10, Whole),  // ABS55_16_34
        114 => (34, 48, 10, Whole), // ABS56_16_34
        _ => return None,
    };
    Some(RelocationField { bits: BitField { start, width, shift }, half, is_relative: false })
}
