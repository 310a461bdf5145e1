//! The shape of the AMD tables.
//!
//! The top bits of a word pick a [`Format`], its opcode field picks a [`Row`], and a few more bits
//! pick one of the row's [`Shape`]s. A row and a shape together are a form.

use bitflags::bitflags;

use crate::lanes::{LaneCode, Lanes};
use crate::names::NameTable;
use crate::symbols::{Symbols, Syntax};

/// One AMD instruction set.
pub struct Isa {
    /// For each value of a word's top nine bits, its format.
    pub formats: &'static [Option<&'static Format>; 512],
    /// Every format's rows, by opcode field.
    pub rows: &'static [Row],
    /// Every row's shapes. Rows with the same operands and traits share theirs.
    pub shapes: &'static [Shape],
    /// For each opcode number, its rows, shortest first, and `u16::MAX` for each that it lacks.
    pub rows_by_opcode: &'static [[u16; 2]],
    /// What each operand code means.
    pub codes: &'static [Code; 512],
    /// The same codes, for [`Lane`]s.
    pub lane_codes: &'static [LaneCode; 512],
    /// The shapes' lanes.
    pub lanes: &'static [Lanes],
    /// For each operand tag, its first code, or `u16::MAX`.
    pub first_codes: &'static [u16; 128],
    /// Symbolic immediates.
    pub symbols: &'static Symbols,
    /// Mnemonics, to opcode numbers.
    pub mnemonics: NameTable,
    /// For each row, its slot in `mnemonics`.
    pub row_mnemonics: &'static [u16],
}

/// A field: one range of an instruction's bits, or two with the low part first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bits {
    /// The lowest bit.
    pub start: u8,
    /// How many bits follow from there.
    pub width: u8,
    /// The lowest bit of the high part.
    pub high_start: u8,
    /// The width of the high part, or 0.
    pub high_width: u8,
}

impl Bits {
    /// The width of both parts.
    #[inline]
    pub const fn total_width(self) -> u32 {
        (self.width + self.high_width) as u32
    }

    /// The value of a field that has one part.
    #[inline]
    pub const fn get_low(self, word: u128) -> u32 {
        // No field crosses bit 64, and a narrow shift is far cheaper.
        let half = if self.start < 64 { word as u64 } else { (word >> 64) as u64 };
        half.wrapping_shr(self.start as u32) as u32 & ones(self.width as u32)
    }

    /// The value of the field.
    #[inline]
    pub const fn get(self, word: u128) -> u32 {
        if self.high_width == 0 {
            return self.get_low(word);
        }
        let high = word.wrapping_shr(self.high_start as u32) as u32 & ones(self.high_width as u32);
        self.get_low(word) | high.wrapping_shl(self.width as u32)
    }

    /// A word with the low bits of `value` in this field, and zeros elsewhere.
    #[inline]
    pub const fn place(self, value: u32) -> u128 {
        let low = ((value & ones(self.width as u32)) as u128).wrapping_shl(self.start as u32);
        if self.high_width == 0 {
            return low;
        }
        let high = value.wrapping_shr(self.width as u32) & ones(self.high_width as u32);
        low | (high as u128).wrapping_shl(self.high_start as u32)
    }

    /// A word with ones in this field.
    #[inline]
    pub const fn mask(self) -> u128 {
        self.place(u32::MAX)
    }
}

/// A number whose low `width` bits are set.
#[inline]
pub const fn ones(width: u32) -> u32 {
    (1u64.wrapping_shl(width) - 1) as u32
}

/// The instructions that share a prefix and an opcode field.
pub struct Format {
    /// The opcode field.
    pub op: Bits,
    /// Ones, as many as that field has bits.
    pub op_mask: u16,
    /// The index in [`Isa::rows`] of opcode 0.
    pub first_row: u16,
    /// One more than its highest opcode.
    pub row_count: u16,
    /// Its size in bytes, without a literal or an extension.
    pub length: u8,
    /// The fields that can call for one more word, whatever the opcode.
    pub sources: &'static [Bits],
}

/// One value of a format's opcode field.
#[derive(Clone, Copy)]
pub struct Row {
    /// The opcode's number.
    pub opcode: u16,
    /// The first of its shapes in [`Isa::shapes`], or `u16::MAX` where there is no such opcode.
    pub shape: u16,
    /// That shape's index in [`Isa::lanes`], so that most words need not look at it.
    pub lanes: u16,
}

/// All of a form but its opcode.
pub struct Shape {
    /// The bits that tell it from the row's other shapes. One with an extension word comes first,
    /// and otherwise the first that matches is the one.
    pub select_mask: u64,
    /// Their values.
    pub select_value: u64,
    /// The bits that no operand or modifier owns.
    pub frame: &'static Frame,
    /// The operands, in the order of the text.
    pub operands: &'static [&'static Slot],
    /// Its index in [`Isa::lanes`].
    pub lanes: u16,
    /// The modifiers.
    pub modifiers: &'static Modifiers,
    /// The format that it is in.
    pub format: &'static Format,
    /// In the first half of VOPD, the format of the second.
    pub paired: Option<&'static Format>,
    /// The rules that apply to it.
    pub rules: Rules,
    /// The features that a target must have.
    pub needs: u16,
    /// The features that a target must not have.
    pub lacks: u16,
    /// Its encoding's number.
    pub encoding: u16,
    /// Its size in bytes, without a literal.
    pub length: u8,
    /// How many scalar values it may read, or 0 for any number.
    pub scalar_limit: u8,
    /// The tag of a scalar register that it reads without naming it.
    pub implicit_read: Option<u8>,
    /// Where execution goes after it.
    pub flow: Flow,
    /// The suffix that asks for it.
    pub suffix: Suffix,
    /// Whether its mnemonic shows the suffix.
    pub shows_suffix: bool,
    /// What it is for.
    pub usage: Usage,
    /// How many shapes its row has.
    pub siblings: u8,
}

/// What a lookup that cannot fail gives in place of a panic.
pub static NO_SHAPE: Shape = Shape {
    select_mask: 0,
    select_value: 0,
    frame: &Frame { usual: 0, reserved: 0, ignored: 0, flags: 0 },
    operands: &[],
    lanes: u16::MAX,
    modifiers: &Modifiers {
        fields: &[],
        allowed: 0,
        required: 0,
        defaults: 0,
        are_silent_by_default: true,
        mask: 0,
        usual: 0,
    },
    format: &Format {
        op: Bits { start: 0, width: 0, high_start: 0, high_width: 0 },
        op_mask: 0,
        first_row: 0,
        row_count: 0,
        length: 0,
        sources: &[],
    },
    paired: None,
    rules: Rules::empty(),
    needs: 0,
    lacks: 0,
    encoding: u16::MAX,
    length: 0,
    scalar_limit: 0,
    implicit_read: None,
    flow: Flow::Next,
    suffix: Suffix::E32,
    shows_suffix: false,
    usage: Usage::Spelling,
    siblings: 0,
};

/// What a shape is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// An instruction, or the first half of one.
    Form,
    /// The second half of a VOPD instruction.
    SecondHalf,
    /// Another way to write what the row's other shapes encode.
    Spelling,
}

/// The bits of a shape that hold no operand value and no modifier.
pub struct Frame {
    /// The word with opcode 0 and all operands and modifiers zero.
    pub usual: u128,
    /// Bits that must be as in `usual`.
    pub reserved: u128,
    /// Bits that can be anything.
    pub ignored: u128,
    /// Bits that hold operand flags.
    pub flags: u128,
}

/// Mirrors `gpuisa::Flow`.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Flow {
    Next,
    Branch,
    ConditionalBranch,
    IndirectBranch,
    Call,
    IndirectCall,
    Trap,
    End,
}

/// What can follow a mnemonic to ask for an encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Suffix {
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

impl Suffix {
    /// Its text, padded, and that text's length.
    #[inline]
    pub const fn padded(self) -> (&'static [u8; 8], usize) {
        match self {
            Self::E32 => (b"_e32    ", 4),
            Self::E64 => (b"_e64    ", 4),
            Self::Sdwa => (b"_sdwa   ", 5),
            Self::Dpp => (b"_dpp    ", 4),
            Self::E64Dpp => (b"_e64_dpp", 8),
        }
    }
}

bitflags! {
    /// Rules that the spec names and the core implements.
    #[derive(Clone, Copy)]
    pub struct Rules: u32 {
        /// It reads its destination, which counts as its third source.
        const ACCUMULATES = 1;
        /// `dst_sel` must be `DWORD`.
        const WHOLE_ACCUMULATOR = 1 << 1;
        /// `m0` as the second source does not use the constant bus.
        const M0_LANE_IS_FREE = 1 << 2;
        /// An offset of 0 prints as `null`.
        const ZERO_OFFSET_IS_NULL = 1 << 3;
        /// Sources come in equal pairs.
        const PAIRED_SOURCES = 1 << 4;
        /// `dmask` has one bit set.
        const ONE_CHANNEL = 1 << 5;
        /// `dmask` is 0x1 or 0x3.
        const ATOMIC_CHANNELS = 1 << 6;
        /// `dmask` is 0x3 or 0xf.
        const COMPARE_SWAP_CHANNELS = 1 << 7;
        /// `dim` is an MSAA dimension.
        const MULTISAMPLE = 1 << 8;
        /// The address is a BVH node and a ray.
        const RAY = 1 << 9;
        /// The node pointer has 64 bits.
        const NODE64 = 1 << 10;
        /// The address has no coordinates.
        const NO_COORDINATES = 1 << 11;
        /// The address has a level or a clamp.
        const LOD = 1 << 12;
        /// The address has gradients.
        const GRADIENTS = 1 << 13;
        /// The gradients have 16 bits.
        const G16 = 1 << 14;
        /// The address has a texel offset.
        const OFFSET = 1 << 15;
        /// The address has a bias.
        const BIAS = 1 << 16;
        /// The address has a comparand.
        const COMPARAND = 1 << 17;
        /// Text may give the format as `dfmt` and `nfmt`.
        const SPLIT_FORMAT = 1 << 18;
        /// Neg and abs on a constant change the constant, as there are no bits for them.
        const FOLDS_SIGNS = 1 << 19;
/// It goes through a sampler.
const SAMPLES = 1 << 20;
/// `sext()` of a whole integer constant is that constant.
const DROPS_SEXT = 1 << 21;
/// `op_sel` lists only the sources.
const NO_RESULT_IN_OP_SEL = 1 << 22;
    }
}

bitflags! {
    /// Classes of operand codes.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Classes: u16 {
        /// `v0`
        const VGPR = 1;
        /// `s0`, `ttmp0`, `vcc` and the other registers that memory can fill.
        const SGPR = 1 << 1;
        /// `xnack_mask`, which not every chip has.
        const XNACK_MASK = 1 << 2;
        /// `m0`
        const M0 = 1 << 3;
        /// `exec` and `exec_lo`
        const EXEC = 1 << 4;
        /// `null`
        const NULL = 1 << 5;
        /// Read-only flags, such as `src_scc`.
        const STATUS = 1 << 6;
        /// `src_lds_direct`
        const LDS_DIRECT = 1 << 7;
        /// An inline constant.
        const INLINE = 1 << 8;
        /// The literal.
        const LITERAL = 1 << 9;
        /// Not an operand: it calls for an SDWA or DPP word.
        const EXTENSION = 1 << 10;
/// `exec_hi`
const EXEC_HI = 1 << 11;
/// The ends of an address window, such as `src_shared_base`.
const APERTURE = 1 << 12;
    }
}

/// What an operand code means.
#[derive(Clone, Copy)]
pub struct Code {
    /// Its class, or none if it is reserved.
    pub class: Classes,
    /// The register's number, or the constant.
    pub payload: i16,
    /// The operand's tag.
    pub tag: u8,
    /// How wide an operand can be that starts here.
    pub room: u8,
    /// The most registers that the operand names: 1 for `null`, 0 for a constant.
    pub max_count: u8,
}

/// How an operand is held.
pub struct Slot {
    /// Its field. An operand that the form implies has one of no width.
    pub bits: Bits,
    /// How the field maps to an operand.
    pub codec: Codec,
    /// The code for a field of zeros.
    pub base: u16,
    /// A step of the field is two to this power in codes.
    pub scale: u8,
    /// How many registers it takes in wave32 and in wave64, before `width` has its say.
    pub counts: [u8; 2],
    /// What else its width depends on.
    pub width: Width,
    /// How it reads a constant.
    pub number: Number,
    /// The codes that decode.
    pub accepts: Classes,
    /// The codes that validate.
    pub legal: Classes,
    /// The operand flags that it can hold.
    pub flags: u8,
    /// The bits that hold NEG, ABS, SEXT and HIGH, or `u8::MAX`.
    pub flag_bits: [u8; 4],
    /// What else is known of it.
    pub traits: SlotTraits,
}

bitflags! {
    /// Facts about an operand.
    #[derive(Clone, Copy)]
    pub struct SlotTraits: u8 {
        /// It stands left of `<-` in its row.
        const RESULT = 1;
        /// Text may leave it out.
        const OPTIONAL = 1 << 1;
        /// It has 16 bits, on a target that can name half a register.
        const HALF = 1 << 2;
        /// Neg and abs apply to it.
        const FLOAT = 1 << 3;
        /// No comma follows it.
        const NO_COMMA = 1 << 4;
    }
}

/// How a field maps to an operand.
#[derive(Clone, Copy)]
pub enum Codec {
    /// An operand code.
    Code,
    /// An operand code whose bit 7 picks the high half of a VGPR.
    HalfCode,
    /// A VGPR whose lowest bit is the opposite of the first operand's.
    Opposite,
    /// A VGPR if this bit is set, and otherwise `off`.
    Enabled(u8),
    /// The first of an address list, whose others are the bytes of this field.
    Addresses(Bits),
    /// A number.
    Immediate(&'static Immediate),
    /// A signed number of words from the end of the instruction.
    Branch,
    /// The counters of `s_waitcnt`.
    Wait,
    /// Always `off`.
    Off,
}

/// What an operand's width depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// Only the wave size.
    Fixed,
    /// One more register with `tfe`.
    PlusTfe,
    /// A register each for `idxen` and `offen`, and `off` with neither.
    BufferAddress,
    /// `dmask`, `d16` and `tfe`.
    ImageData,
    /// The same, for four values of one channel.
    GatherData,
    /// The opcode, `dim` and `a16`.
    ImageAddress,
    /// The bytes do not hold it, so the instruction has the least that the opcode takes.
    Unstated,
}

/// How an operand reads a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    /// 32 bits of any type.
    B32,
    /// A 32-bit float.
    F32,
    /// A 16-bit integer, for which an inline float has its 32-bit pattern.
    I16,
    /// A half.
    F16,
    /// A bfloat16.
    Bf16,
    /// Two halves. An inline float is the low one.
    F16x2,
    /// Two bfloat16s. An inline float is the low one.
    Bf16x2,
    /// Two halves. An inline constant is both.
    F16Twice,
    /// A 64-bit integer.
    I64,
    /// A double, of which a literal is the high word.
    F64,
    /// A half that is always a literal.
    K16,
    /// A 32-bit float that is always a literal.
    K32,
    /// 32 bits that are always a literal.
    Raw32,
}

/// How a number in a field reads and prints.
pub struct Immediate {
    /// How it prints.
    pub style: Style,
    /// Which numbers fit.
    pub sign: Sign,
    /// The bits that it may set and still validate.
    pub legal: u32,
}

/// Which numbers fit a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// From zero up.
    Unsigned,
    /// Two's complement.
    Signed,
    /// Both; it prints as unsigned.
    Either,
}

/// How a number prints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The modifier's bare name.
    Flag,
    /// `16`
    Decimal,
    /// `0x10`
    Hex,
    /// Decimal up to 64, and hex above.
    Small,
    /// `[0,1,0]`, an entry for each bit.
    List,
    /// `mul:2`, `mul:4` or `div:2`.
    Omod,
    /// `1`, which text may also write as `0`.
    BoundControl,
    /// A list that shows the operands' HIGH flags, beside `.h`.
    Halves,
    /// The same, and enough without `.h`.
    HalvesOrWhole,
    /// The same, but only in exact text.
    QuietHalves,
    /// By name.
    Symbolic(Syntax),
}

/// The modifiers of a shape.
pub struct Modifiers {
    /// In the order of the text.
    pub fields: &'static [&'static ModifierField],
    /// A bit for each modifier that it has, by number.
    pub allowed: u64,
    /// A bit for each that must be given.
    pub required: u64,
    /// Their default values, each in its [`PLACES`] entry.
    pub defaults: u64,
    /// Whether text shows none of them when they have those values.
    pub are_silent_by_default: bool,
    /// All their bits.
    pub mask: u128,
    /// Those bits with the default values.
    pub usual: u128,
}

/// How a modifier is held.
pub struct ModifierField {
    /// The modifier's number.
    pub modifier: u8,
    /// Its field.
    pub bits: Bits,
    /// How it reads and prints.
    pub format: Immediate,
    /// Its value when it is not given.
    pub default: u8,
    /// Whether the form is only for the default value.
    pub fixed: bool,
    /// Whether it prints even with the default value.
    pub always: bool,
    /// Whether it is a cache policy flag. Text gives those in any order.
    pub policy: bool,
}

/// Where an instruction keeps a modifier's value. Modifiers that never meet can share bits.
#[derive(Clone, Copy)]
pub struct Place {
    /// The lowest bit.
    pub start: u8,
    /// How many bits.
    pub width: u8,
    /// Whether they are two's complement.
    pub signed: bool,
}

include!(concat!(env!("OUT_DIR"), "/amd.rs"));
