//! How many registers an operand takes, where the wave size or the modifiers decide it.

use core::ops::RangeInclusive;

use gpuisa_tables::amd::{AddressBytes, Codec, Number, Rules, Shape, Slot, Width};
use gpuisa_tables::feature;
use gpuisa_tables::symbols::{DIMENSION_SIZES, MSAA_DIMENSIONS};

use super::modifier::{
    A16, ADDR64, BLGP, CBSZ, D16, DIM, DMASK, IDXEN, MATRIX_A_FMT, MATRIX_B_FMT, OFFEN, TFE,
};
use super::modifiers::{self, Values};
use crate::Instruction;

pub(super) const REGISTER_BITS: u16 = 32;
const RAY_VECTORS: u8 = 5;

/// The one of these, for wave32 and for wave64, that holds.
pub(crate) fn for_wave<T: Copy>([narrow, wide]: &[T; 2], conditions: u16) -> T {
    *(if conditions & feature::WAVE32 == 0 { wide } else { narrow })
}

/// The registers of a lane mask.
#[inline]
pub(super) fn lane_mask(conditions: u16) -> u8 {
    for_wave(&[1, 2], conditions)
}

/// The registers of a matrix in this format, where one of bytes has `count`.
fn matrix(count: u8, format: i32) -> u8 {
    let element_bits = match format {
        2 | 3 => 6,
        4 => 4,
        _ => 8,
    };
    count / 8 * element_bits
}

/// All that widths depend on.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub shape: Shape,
    pub conditions: u16,
    pub values: Values,
}

impl Widths {
    /// The registers that `slot` takes. None means `off`.
    pub fn count(&self, slot: Slot) -> u8 {
        let count = for_wave(&slot.ty.counts, self.conditions);
        if slot.width == Width::Fixed { count } else { self.varying(slot.width, count) }
    }

    /// How text writes a constant. For an accumulator, llvm-mc goes by its width and not its type.
    pub fn number_in_text(&self, slot: Slot) -> Number {
        if !self.shape.has(Rules::CONSTANT_BY_WIDTH) {
            return slot.ty.number;
        }
        match self.count(slot) {
            8 => Number::I64,
            4 => Number::B32,
            _ => slot.ty.number,
        }
    }

    fn varying(&self, width: Width, count: u8) -> u8 {
        let flag = |modifier| u8::from(self.values.is_set(modifier));
        match width {
            Width::Fixed => count,
            Width::PlusTfe => count + flag(TFE),
            Width::BufferAddress => flag(IDXEN) + flag(OFFEN) + 2 * flag(ADDR64),
            Width::ByCbsz => matrix(count, self.values.get(CBSZ)),
            Width::ByBlgp => matrix(count, self.values.get(BLGP)),
            Width::ByMatrixA => matrix(count, self.values.get(MATRIX_A_FMT)),
            Width::ByMatrixB => matrix(count, self.values.get(MATRIX_B_FMT)),
            Width::ImageData => self.image_data(self.values.get(DMASK).count_ones().max(1) as u8),
            Width::GatherData => self.image_data(4),
            Width::ImageAddress => self.address_words(),
            Width::Unstated => *self.unstated_range().start(),
        }
    }

    #[inline(never)]
    fn image_data(&self, channels: u8) -> u8 {
        let packed = self.values.is_set(D16) && self.conditions & feature::UNPACKED_D16 == 0;
        (if packed { channels.div_ceil(2) } else { channels }) + u8::from(self.values.is_set(TFE))
    }

    fn has(&self, rule: Rules) -> u8 {
        u8::from(self.shape.has(rule))
    }

    fn words_before_gradients(&self) -> u8 {
        self.has(Rules::OFFSET) + self.has(Rules::BIAS) + self.has(Rules::COMPARAND)
    }

    #[inline(never)]
    fn address_words(&self) -> u8 {
        let a16 = self.values.is_set(A16);
        if self.shape.has(Rules::RAY) {
            return self.has(Rules::NODE64) + if a16 { 8 } else { 11 };
        }
        let [coordinates, gradients] =
            DIMENSION_SIZES.get(self.values.get(DIM) as usize).copied().unwrap_or_default();
        let coordinates =
            coordinates * (1 - self.has(Rules::NO_COORDINATES)) + self.has(Rules::LOD);
        // Each of the two directions packs its own 16-bit gradients.
        let gradients =
            if self.has(Rules::G16) == 1 { gradients.div_ceil(4) * 2 } else { gradients };
        self.words_before_gradients()
            + gradients * self.has(Rules::GRADIENTS)
            + if a16 { coordinates.div_ceil(2) } else { coordinates }
    }

    /// Whether the address list has an entry for each vector of a ray.
    fn lists_vectors(&self) -> bool {
        self.shape.has(Rules::RAY) && !self.shape.has(Rules::SINGLE_ADDRESSES)
    }

    /// How many entries an address list in these bytes has.
    pub fn list_length(&self, bytes: AddressBytes) -> u8 {
        match self.lists_vectors() {
            true => RAY_VECTORS - u8::from(self.values.is_set(A16)),
            false => self.address_words().min(bytes.count + 1),
        }
    }

    /// The width of one of them. The last that the bytes hold takes all that is left.
    pub fn entry_width(&self, bytes: AddressBytes, index: u8) -> u8 {
        // A ray is the node and the extent, the origin and the direction, and its inverse or where to go on.
        match (index, self.shape.has(Rules::INSTANCE)) {
            _ if !self.lists_vectors() && index < bytes.count => 1,
            _ if !self.lists_vectors() => self.address_words().wrapping_sub(index),
            (0 | 1, true) => 2,
            (0, false) => 1 + self.has(Rules::NODE64),
            (1, false) => 1,
            (4, true) => 1 + self.has(Rules::TWO_NODES),
            _ => 3,
        }
    }

    /// The width of each.
    pub fn list_counts(&self, bytes: AddressBytes) -> impl Iterator<Item = u8> {
        (0..self.list_length(bytes)).map(move |index| self.entry_width(bytes, index))
    }

    /// Whether the form is one for a list as long as the modifiers make it.
    pub fn holds_list(&self, bytes: AddressBytes) -> bool {
        match self.address_words() {
            words if self.shape.has(Rules::SINGLE_ADDRESSES) => {
                (words - 1).next_multiple_of(4) == bytes.count
                    && self.usable_bytes(bytes) + 3 >= bytes.count
            }
            words if self.shape.has(Rules::LONE_ADDRESS) => {
                self.shape.has(Rules::RAY) || words <= self.most_address_words()
            }
            words => words > 1,
        }
    }

    /// How many of these bytes some address of the opcode fills.
    fn usable_bytes(&self, bytes: AddressBytes) -> u8 {
        let is_ray = self.shape.has(Rules::RAY);
        (if is_ray { self.list_length(bytes) } else { self.most_address_words() }) - 1
    }

    /// How many of them can hold anything when this address leaves them unused.
    pub fn free_bytes(&self, bytes: AddressBytes) -> u8 {
        if self.shape.has(Rules::LONE_ADDRESS) { self.usable_bytes(bytes) } else { bytes.count }
    }

    /// Whether the form has operands for these modifiers.
    pub fn has_operands(&self) -> bool {
        let holds =
            |slot: Slot| !matches!(slot.codec, Codec::Addresses(bytes) if !self.holds_list(bytes));
        self.shape.operands().all(|slot| self.exists(slot) && holds(slot))
    }

    /// The same with each `dim` and `a16` that the form has operands for.
    pub fn address_modes(self) -> impl Iterator<Item = Self> + Clone {
        let values = |modifier, all| {
            if modifiers::find(self.shape, modifier).is_some() { all } else { 0..0 }
        };
        let first_dim =
            if self.shape.has(Rules::MULTISAMPLE) { MSAA_DIMENSIONS[0] as i32 } else { 0 };
        let (dims, a16s) =
            (values(DIM, first_dim..DIMENSION_SIZES.len() as i32), values(A16, 0..2));
        let modes = (0..dims.len().max(1) * a16s.len().max(1)).map(move |index| {
            let (mut mode, choices) = (self, a16s.len().max(1));
            dims.clone().nth(index / choices).into_iter().for_each(|dim| mode.values.set(DIM, dim));
            a16s.clone().nth(index % choices).into_iter().for_each(|a16| mode.values.set(A16, a16));
            mode
        });
        modes.filter(Self::has_operands)
    }

    /// Whether the opcode has the width that the modifiers ask of `slot`.
    pub fn exists(&self, slot: Slot) -> bool {
        let words = || self.address_words();
        match (slot.codec, slot.width) {
            _ if self.shape.has(Rules::RAY) => true,
            (Codec::Addresses(_), _) => words() <= self.most_address_words(),
            (_, Width::ImageAddress) => words() <= *self.unstated_range().end(),
            (_, Width::GatherData) => self.count(slot) != 3,
            _ => true,
        }
    }

    fn most_address_words(&self) -> u8 {
        let body = if self.shape.has(Rules::SAMPLES) { 3 + self.has(Rules::LOD) } else { 4 };
        self.words_before_gradients() + 6 * self.has(Rules::GRADIENTS) + body
    }

    /// The widths that an address can have, over all dimensions.
    pub fn unstated_range(&self) -> RangeInclusive<u8> {
        self.words_before_gradients() + self.has(Rules::GRADIENTS) + 1
            ..=self.most_address_words().max(4)
    }

    /// Whether `given` registers can be written for an image address. The bytes hold only where it
    /// starts, and old assemblers had no widths between 4 and 8.
    pub fn stands_for_address(&self, slot: Slot, given: u8) -> bool {
        let range = match slot.width {
            Width::Unstated => self.unstated_range(),
            Width::ImageAddress => self.address_words()..=self.address_words(),
            _ => return false,
        };
        range.contains(&given) || given == 8 && (5..8).contains(range.end())
    }
}

pub(super) fn widths(instruction: &Instruction, shape: Shape) -> Widths {
    Widths { shape, conditions: instruction.target().conditions(), values: Values::of(instruction) }
}

/// The bits of the operand in `slot`, or the most that it can have.
pub(super) fn bits(instruction: &Instruction, shape: Shape, slot: Slot) -> u16 {
    let widths = widths(instruction, shape);
    let registers = match (slot.codec, slot.width) {
        (Codec::Immediate(_) | Codec::Branch | Codec::Wait | Codec::Off, _) => {
            return slot.field.bits.total_width() as u16;
        }
        (Codec::Addresses(bytes), _) => widths.list_counts(bytes).fold(0, u8::wrapping_add),
        (_, Width::Unstated) => *widths.unstated_range().end(),
        _ => widths.count(slot),
    };
    match slot.ty.number {
        Number::I16 | Number::F16 | Number::Bf16 | Number::K16 if registers == 1 => 16,
        _ => u16::from(registers) * REGISTER_BITS,
    }
}
