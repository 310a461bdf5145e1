//! What surrounds a kernel's code. `spec/amd/kernel.txt` describes each member.

/// One instruction set's column. Only programs that ask for it link it.
#[allow(missing_docs)]
pub struct Kernel {
    /// By number.
    pub fields: &'static [Option<DescriptorField>],
    pub vgpr_block: [u8; 2],
    pub hidden_sgprs: [u8; 2],
    pub padding: [u8; 2],
}

/// A field of the descriptor. None crosses from one 32-bit word into the next.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct DescriptorField {
    pub start: u16,
    pub width: u8,
    pub default: u8,
    pub sgprs: u8,
}
