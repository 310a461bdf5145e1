//! What is known of a form beyond its bits: the rules that it obeys, and what it does.

use bitflags::bitflags;

/// The rules and effects of a shape.
pub struct Behaviour {
    /// Its index in [`Family::rule_sets`](super::Family::rule_sets).
    pub(super) rules: u8,
    /// How many of its first operands are results.
    pub results: u8,
    /// What it does besides reading its sources and writing its results.
    pub effects: Effects,
    /// The memory that it reaches.
    pub space: Space,
    /// Where execution goes after it.
    pub flow: Flow,
    /// The limit times 64, plus the implicit one.
    scalars: u8,
}

impl Behaviour {
    pub(super) const NONE: Self =
        Self::new(u8::MAX, 0, Effects::empty(), Space::None, Flow::Next, 0, 0);

    pub(super) const fn new(
        rules: u8,
        results: u8,
        effects: Effects,
        space: Space,
        flow: Flow,
        scalar_limit: u8,
        implicit_scalar: u8,
    ) -> Self {
        assert!(implicit_scalar < 64);
        Self { rules, results, effects, space, flow, scalars: scalar_limit * 64 + implicit_scalar }
    }

    /// How many scalar values it may read, or 0 for any number.
    #[inline]
    pub const fn scalar_limit(&self) -> u8 {
        self.scalars / 64
    }

    /// The tag of a scalar register that takes one of those places without being named, or 0.
    #[inline]
    pub const fn implicit_scalar(&self) -> u8 {
        self.scalars % 64
    }
}

/// Mirrors `gpuisa::Flow`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Flow {
    #[default]
    Next,
    Branch,
    ConditionalBranch,
    IndirectBranch,
    Call,
    IndirectCall,
    Trap,
    End,
}

/// The memory that an instruction reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Space {
    None,
    Constant,
    Lds,
    Buffer,
    Image,
    Flat,
    Global,
    Scratch,
}

bitflags! {
    /// What an instruction does besides reading its sources and writing its results.
    #[derive(Clone, Copy)]
    pub struct Effects: u32 {
        /// It reads `exec` without naming it.
        const READS_EXEC = 1;
        /// It writes `exec` without naming it.
        const WRITES_EXEC = 1 << 1;
        /// It reads `vcc` without naming it.
        const READS_VCC = 1 << 2;
        /// It reads `scc`.
        const READS_SCC = 1 << 3;
        /// It writes `scc`.
        const WRITES_SCC = 1 << 4;
        /// It reads `m0` without naming it.
        const READS_M0 = 1 << 5;
        /// It writes `m0` without naming it.
        const WRITES_M0 = 1 << 6;
        /// It reads `flat_scratch`.
        const READS_FLAT_SCRATCH = 1 << 7;
        /// It also reads its first result, or keeps part of it.
        const READS_RESULT = 1 << 8;
        /// It also writes its first source.
        const WRITES_SOURCE = 1 << 9;
        /// It reads memory.
        const LOADS = 1 << 10;
        /// It writes memory.
        const STORES = 1 << 11;
        /// It does both as one.
        const ATOMIC = 1 << 12;
        /// `m0` is added to the number of its first source.
        const RELATIVE_SOURCE = 1 << 13;
        /// `m0` is added to the number of its result.
        const RELATIVE_RESULT = 1 << 14;
        /// It runs on the vector ALU.
        const VALU = 1 << 15;
        /// It runs on the transcendental unit of that.
        const TRANSCENDENTAL = 1 << 16;
        /// Its result or its target depends on its own address.
        const READS_PC = 1 << 17;
        /// It starts a clause.
        const STARTS_CLAUSE = 1 << 18;
        /// It delays the instructions that follow, by counting back from them.
        const DELAYS = 1 << 19;
        /// It loads into LDS, or stores from there.
        const COPIES_LDS = 1 << 20;
        /// It may read and write the SGPRs that hold the stack of forks and joins.
        const USES_BRANCH_STACK = 1 << 21;
    }
}

bitflags! {
    /// Rules that the spec names and the core implements.
    #[derive(Clone, Copy, Default)]
    pub struct Rules: u64 {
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
        /// Each entry of the address list is one register, and the list has no word to spare.
        const SINGLE_ADDRESSES = 1 << 23;
        /// The address list can have just one entry.
        const LONE_ADDRESS = 1 << 24;
        /// The ray comes with an instance mask and a node's offset.
        const INSTANCE = 1 << 25;
        /// It comes with the offsets of two nodes.
        const TWO_NODES = 1 << 26;
        /// DPP can only give each lane of a row the same lane.
        const ONLY_ROW_BROADCAST = 1 << 27;
        /// Above four registers, the third source is the destination or shares no register with it.
        const WHOLE_OVERLAP = 1 << 28;
        /// VOPD: two such operations may read from the same bank.
        const COPIES = 1 << 29;
        /// VOPD: both operations may read the very same register.
        const SHARES_SOURCES = 1 << 30;
        /// Only with `vcc` as its result does an earlier form have the same text.
        const MARKED_ONLY_WITH_VCC = 1 << 31;
        /// Even a single register of data is an even one.
        const EVEN_DATA = 1 << 32;
        /// In text, a constant has the type that the width of its operand suggests.
        const CONSTANT_BY_WIDTH = 1 << 33;
        /// Neither `op_sel` nor `op_sel_hi` picks the high word of a scalar register pair.
        const LOW_SCALARS = 1 << 34;
        /// LLVM 22 has it, and the chip does not.
        const WITHDRAWN = 1 << 35;
        /// LLVM 22 gives it `clamp`, and the chip does not.
        const NO_CLAMP = 1 << 36;
        /// `neg_lo` and `neg_hi` do not apply to the matrices A and B.
        const PLAIN_FACTORS = 1 << 37;
        /// The formats of the scales suit those of the matrices.
        const MATCHING_SCALES = 1 << 38;
        /// An inline constant is the number of a barrier.
        const BARRIER_NUMBER = 1 << 39;
        /// An inline constant does not work, so every constant is a literal.
        const NO_INLINE = 1 << 40;
        /// The top bit of its count, which asks to sleep for ever, is clear.
        const WAKES = 1 << 41;
        /// Its barrier is not the cluster's, which is number -3.
        const NO_CLUSTER_BARRIER = 1 << 42;
    }
}
