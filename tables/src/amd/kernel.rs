//! What surrounds a kernel's code. `spec/amd/kernel.txt` describes each member.

/// One instruction set's column. Only programs that ask for it link it.
#[allow(missing_docs)]
pub struct Kernel {
    /// By number.
    pub fields: &'static [Option<DescriptorField>],
    pub vgpr_block: [u8; 2],
    pub hidden_sgprs: [u8; 2],
    pub padding: [u8; 2],
    pub most_vectors: [u16; 2],
    pub most_sgprs: [u8; 2],
    pub most_user_sgprs: u8,
    pub most_lds: u32,
    pub most_scratch: u32,
    pub scalar_offset_unit: u8,
    pub workgroup_id_ttmps: [u8; 3],
    pub workgroup_id_shifts: [u8; 3],
    pub workgroup_id_widths: [u8; 3],
    pub workitem_id_vgprs: [u8; 3],
    pub workitem_id_shifts: [u8; 3],
    pub workitem_id_width: u8,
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
