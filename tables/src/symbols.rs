//! The shape of the tables of AMD's symbolic immediates.

/// A way to write the value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `hwreg(HW_REG_MODE, 0, 4)`
    Hwreg,
    /// `sendmsg(MSG_GS, GS_OP_CUT, 0)`
    Sendmsg,
    /// `instid0(VALU_DEP_1) | instskip(NEXT)`
    DelayAlu,
    /// `depctr_sa_sdst(0)`
    Depctr,
    /// `swizzle(SWAP,16)`
    Swizzle,
    /// `gpr_idx(SRC0,DST)`
    GprIdx,
    /// `[BUF_FMT_32_FLOAT]`
    BufferFormat,
    /// `row_shl:1`
    Dpp16,
    /// `[0,1,2,3,4,5,6,7]`
    Dpp8,
    /// `mrt0`
    ExportTarget,
    /// `attr3.x`
    Attribute,
    /// `p10`
    InterpSlot,
    /// `SQ_RSRC_IMG_2D`
    Dim,
    /// `BYTE_0`
    SdwaSelect,
    /// `UNUSED_PAD`
    SdwaUnused,
    /// `UC_VERSION_GFX11`
    Version,
    /// `TH_LOAD_NT`
    LoadHint,
    /// `TH_STORE_NT`
    StoreHint,
    /// `TH_ATOMIC_RETURN`
    AtomicHint,
    /// `SCOPE_SYS`
    Scope,
    /// `MATRIX_FMT_FP4`
    MatrixFormat,
    /// `MATRIX_SCALE_ROW1`
    MatrixScale,
    /// `MATRIX_SCALE_FMT_E4M3`
    MatrixScaleFormat,
}

/// One instruction set's column of `spec/amd-symbols.txt`, which describes each member.
#[allow(missing_docs)]
pub struct Symbols {
    pub wait_counters: &'static [Field; 3],
    pub dependency_counters: &'static [Field],
    pub delay_fields: &'static [Field; 3],
    pub hwreg_fields: &'static [Field; 3],
    pub message_fields: &'static [Field; 3],
    pub dpp_controls: &'static Names,
    pub export_targets: &'static Names,
    pub attributes: &'static Names,
    pub interpolation_slots: &'static Names,
    pub dimensions: &'static Names,
    pub sdwa_selects: &'static Names,
    pub sdwa_unused: &'static Names,
    pub matrix_formats: &'static Names,
    pub matrix_scale_formats: &'static Names,
    #[cfg(feature = "text")]
    pub open: OpenGroups,
}

/// The counts of `s_waitcnt` have a byte each: 0 for no wait, or else one more than the count. In its immediate,
/// a counter at its maximum is not waited for.
impl Symbols {
    /// The counts in an immediate.
    #[inline]
    pub fn wait_counts(&self, bits: u32) -> u32 {
        let bytes = self.wait_counters.iter().map(|field| (field.get(bits) + 1) & field.maximum());
        bytes.rev().fold(0, |counts, byte| counts << 8 | byte)
    }

    /// The immediate, unless a fourth counter is waited for or a count reaches its counter's maximum.
    #[inline]
    pub fn wait_bits(&self, counts: u32) -> Option<u32> {
        let [bytes @ .., 0] = counts.to_le_bytes().map(u32::from) else { return None };
        self.wait_counters.iter().zip(bytes).try_fold(0, |bits, (field, byte)| {
            (byte <= field.maximum()).then(|| bits | field.place(byte.wrapping_sub(1)))
        })
    }
}

/// The groups in which a value needs no name to be legal, so that only text reads them.
#[allow(missing_docs)]
pub struct OpenGroups {
    pub delay_causes: &'static Names,
    pub delay_skips: &'static Names,
    pub hardware_registers: &'static Names,
    pub older_hardware_registers: &'static Names,
    pub plain_messages: &'static Names,
    pub gs_messages: &'static Names,
    pub gs_done_messages: &'static Names,
    pub system_messages: &'static Names,
    pub gs_operations: &'static Names,
    pub system_operations: &'static Names,
    pub index_modes: &'static Names,
    pub versions: &'static Names,
    pub version_flags: &'static Names,
    pub swizzle_modes: &'static Names,
    pub data_formats: &'static Names,
    pub number_formats: &'static Names,
    pub unified_formats: &'static Names,
    pub load_hints: &'static Names,
    pub store_hints: &'static Names,
    pub atomic_hints: &'static Names,
    pub scopes: &'static Names,
    pub matrix_scales: &'static Names,
}

#[cfg(feature = "text")]
impl core::ops::Deref for Symbols {
    type Target = OpenGroups;

    fn deref(&self) -> &OpenGroups {
        &self.open
    }
}

/// What typed operands name, by its number in `spec/numbers`, or 0 where an instruction set lacks it. Only
/// programs that use such an operand link it.
pub struct Numbered {
    /// Each one's id.
    pub hardware_registers: &'static [u16],
    /// Each one's bits, with the last stream that it takes.
    pub messages: &'static [u16],
    /// Each counter's mask.
    pub dependencies: &'static [u16],
}

/// An instruction that waits for one kind of operation.
#[derive(Clone, Copy)]
pub struct SplitWait {
    /// Its opcode's number.
    pub opcode: u16,
    /// The number of the counter that it has a share of, or `None` if only a wait for everything needs it.
    pub counter: Option<u8>,
    /// Whether a count that it cannot hold needs no wait.
    pub is_narrow: bool,
}

/// A named part of an immediate, in one or two runs of bits.
pub struct Field {
    /// Its name in text.
    #[cfg(feature = "text")]
    pub name: &'static str,
    /// For each run: its bits within the field's value, and how far left they stand in the immediate.
    pub runs: [(u16, u8); 2],
}

impl Field {
    /// The largest value.
    #[inline]
    pub fn maximum(&self) -> u32 {
        self.runs.iter().fold(0, |all, &(mask, _)| all | u32::from(mask))
    }

    /// The field's value in `bits`.
    #[inline]
    pub fn get(&self, bits: u32) -> u32 {
        self.runs.iter().fold(0, |all, &(mask, shift)| all | bits >> shift & u32::from(mask))
    }

    /// An immediate that holds only `value`.
    #[inline]
    pub fn place(&self, value: u32) -> u32 {
        self.runs.iter().fold(0, |all, &(mask, shift)| all | (value & u32::from(mask)) << shift)
    }

    /// Its bits in the immediate.
    #[inline]
    pub fn mask(&self) -> u32 {
        self.place(u32::MAX)
    }
}

/// The names of a field's values.
pub struct Names {
    /// What all the names start with, and the entries leave out.
    #[cfg(feature = "text")]
    pub prefix: &'static str,
    /// The names, by rising value.
    #[cfg(feature = "text")]
    pub entries: &'static [Entry],
    /// The names that only other instruction sets have.
    #[cfg(feature = "text")]
    pub foreign: &'static [&'static str],
    /// A bit for each legal value, in a group where not all are.
    pub legal: &'static [u8],
}

/// The name of one value or a run of them.
pub struct Entry {
    /// The name, without the prefix.
    pub name: &'static str,
    /// The first value.
    pub first: u16,
    /// How many more follow it.
    pub more: u8,
    number: u8,
}

impl Entry {
    const NO_NUMBER: u8 = u8::MAX;

    /// The entry with these members.
    pub const fn new(name: &'static str, first: u16, more: u8, number: Option<u8>) -> Self {
        let number = if let Some(number) = number { number } else { Self::NO_NUMBER };
        Self { name, first, more, number }
    }

    /// The last value.
    #[inline]
    pub fn last(&self) -> u32 {
        u32::from(self.first) + u32::from(self.more)
    }

    /// The number that goes with the name for the first value.
    #[inline]
    pub fn number(&self) -> Option<u8> {
        (self.number != Self::NO_NUMBER).then_some(self.number)
    }
}

impl Names {
    /// A group with nothing in it.
    #[cfg(feature = "text")]
    pub const EMPTY: Self = Self { prefix: "", entries: &[], foreign: &[], legal: &[] };

    /// Whether `value` is legal.
    #[inline]
    pub fn allows(&self, value: u32) -> bool {
        self.legal.get(value as usize / 8).is_some_and(|byte| byte >> (value % 8) & 1 != 0)
    }

    /// The entry that names `value`.
    #[cfg(feature = "text")]
    #[inline]
    pub fn entry(&self, value: u32) -> Option<&'static Entry> {
        let holds = |entry: &&Entry| (entry.first.into()..=entry.last()).contains(&value);
        // Most groups count from 0 without a gap.
        self.entries.get(value as usize).filter(holds).or_else(|| self.entries.iter().find(holds))
    }
}

include!(concat!(env!("OUT_DIR"), "/symbols.rs"));
