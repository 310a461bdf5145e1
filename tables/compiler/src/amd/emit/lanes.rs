//! The part of a shape that the fast paths of the decoder and the encoder read.

use super::family::LANES_BITS;
use super::grid::Grid;
use super::pool::Pool;
use super::{Places, union};
use crate::amd::Field;
use crate::amd::shape::{Codec, Shape, Slot, Usage};
use crate::emit::list;
use crate::source::Result;

const LANES: usize = 4;
/// A bit of every format's prefix, and so never a flag.
const NO_SIGN: u32 = 31;
const LAST: usize = 0x80;
const HAS_LITERAL: usize = 0x40;

pub struct LanePools {
    lanes: Pool,
    usual_words: Pool,
    single_lanes: Pool,
}

/// The fields of a `Lanes`.
#[derive(Clone, Copy)]
struct Entry {
    lanes: [usize; LANES],
    usual: usize,
    operand_count: usize,
    shape: usize,
    audience: usize,
}

/// One that no target has, for no shape.
impl Default for Entry {
    fn default() -> Self {
        Self { lanes: [0; LANES], usual: 0, operand_count: 0, shape: u8::MAX.into(), audience: 0 }
    }
}

impl LanePools {
    pub fn new() -> Self {
        let mut pools = Self {
            lanes: Pool::new("lanes", LANES_BITS),
            usual_words: Pool::new("usual_words", 8),
            single_lanes: Pool::new("single_lanes", 8),
        };
        pools.single_lanes.index(lane(None));
        // For the places without a row.
        pools.add_run(&[Entry::default(); 2]);
        pools
    }

    pub fn pools(&self) -> [&Pool; 2] {
        [&self.lanes, &self.usual_words]
    }

    pub fn lane_count(&self) -> usize {
        self.single_lanes.count()
    }

    pub fn lane_table(&self) -> Result<String> {
        Ok(format!("LaneTable::new(&{})", list(self.single_lanes.array()?.items)))
    }

    /// The index of the run for a row at `place` with these shapes and audiences. It starts with a
    /// shape of the host format, and then one of the guest format, if there is such a format here.
    pub fn run(
        &mut self,
        grid: &Grid,
        places: &Places,
        place: usize,
        shapes: &[(&Shape, usize)],
    ) -> usize {
        let (mut hosts, mut guests) = (Vec::new(), Vec::new());
        for (index, &(shape, audience)) in shapes.iter().enumerate() {
            let format = grid.format_index(&shape.format);
            let entries = if grid.spans[format - 1].is_guest { &mut guests } else { &mut hosts };
            let is_measured = tells_its_length(shape, &grid.spans[format - 1].sources);
            let entry = is_measured.then(|| self.entry(places, shape, format)).flatten();
            let is_literal =
                |slot: &Slot| slot.field.width == 0 && slot.set.accepts.contains("literal");
            let audience = audience + HAS_LITERAL * usize::from(shape.slots.iter().any(is_literal));
            entries.extend(entry.map(|entry| Entry { shape: index, audience, ..entry }));
        }
        let has_guest =
            grid.spans.iter().any(|span| span.is_guest && span.places().contains(&place));
        let (mut hosts, mut guests) = (hosts.into_iter(), guests.into_iter());
        let mut run = vec![hosts.next().unwrap_or_default()];
        run.extend(has_guest.then(|| guests.next().unwrap_or_default()));
        run.extend(hosts.chain(guests));
        self.add_run(&run)
    }

    fn add_run(&mut self, run: &[Entry]) -> usize {
        let items = run.iter().enumerate().map(|(index, entry)| {
            let Entry { lanes, usual, operand_count, shape, audience } = entry;
            format!(
                "Lanes {{ lanes: {lanes:?}, usual: {usual}, operand_count: {operand_count}, shape: {shape}, \
                 audience: {} }}",
                audience + if index + 1 == run.len() { LAST } else { 0 }
            )
        });
        self.lanes.run(&items.collect::<Vec<_>>())
    }

    /// `None` unless lanes can hold all of the shape's usual word.
    fn entry(&mut self, places: &Places, shape: &Shape, format: usize) -> Option<Entry> {
        let slots = || shape.slots.iter().enumerate();
        let in_lane =
            |index: usize| shape.slots.get(index).filter(|slot| index <= LANES && is_plain(slot));
        let special = slots().take(2).find_map(|(index, slot)| Some((index, odd_kind(slot)?)));
        let special = special.filter(|_| in_lane(LANES).is_none());
        let is_held = |(index, slot)| {
            in_lane(index).is_some_and(|slot| !is_accumulator(slot))
                || special.is_some_and(|(at, _)| at == index)
                || is_usually_off(slot)
        };
        let is_usual = shape.usage == Usage::Form
            && shape.paired.is_none()
            && shape.length <= 8
            && !shape.is_extended()
            && !shape.is_alternative
            && shape.modifiers.iter().all(|modifier| !modifier.required);
        let defaults = u16::try_from(places.defaults(&shape.modifiers)).ok();
        let defaults = defaults.filter(|_| is_usual && slots().all(is_held))?;

        let signs = (0..=LANES).filter_map(in_lane).flat_map(|slot| &slot.flag_bits[..2]).flatten();
        let signs = signs.fold(0, |all, bit| all | 1 << bit);
        let mut offsets = shape.modifiers.iter();
        let offset =
            offsets.find(|m| m.field.start == 0 && m.format.style == "Decimal" && !m.fixed);
        // A negative offset needs its sign extended, and takes the slow path.
        let offset_mask =
            offset.map_or(0, |m| m.field.mask() >> u32::from(m.format.sign == "Signed"));
        let fifth = in_lane(LANES).map(|slot| (self.single_lanes.index(lane(Some(slot))), "Fifth"));
        let starts_with_immediate = special == Some((0, "Immediate"));
        let odd = (special.filter(|_| !starts_with_immediate).or(fifth))
            .map_or("None".to_owned(), |(index, kind)| {
                format!("Some(OddOperand::{kind}({index}))")
            });
        let usual = self.usual_words.index(format!(
            "UsualWord {{ mask: {}, bits: {}, signs: {signs}, modifiers: {defaults}, offset_mask: {offset_mask}, \
             offset_place: {}, format: {format}, odd: {odd} }}",
            bits_without_operands(shape) & !signs & !offset_mask,
            shape.usual_word(),
            offset.map_or(0, |modifier| places.start(modifier)),
        ));
        let lanes = std::array::from_fn(|index| match index {
            0 if starts_with_immediate => self.single_lanes.index("Lane::IMMEDIATE".to_owned()),
            _ => self.single_lanes.index(lane(in_lane(index))),
        });
        Some(Entry { lanes, usual, operand_count: shape.slots.len(), ..Entry::default() })
    }
}

/// Whether a usual word of the shape has a literal just if one of the format's `sources` holds its code.
fn tells_its_length(shape: &Shape, sources: &[Field]) -> bool {
    const LITERAL: u32 = 255;
    let is_code_in = |slot: &Slot, field: Field| {
        is_plain(slot) && slot.field == field && slot.base == 0 && slot.scale == 0
    };
    let is_never_literal = |field: Field| {
        let fixed = field.mask() & bits_without_operands(shape) & !shape.option_bits();
        (shape.usual_word() ^ field.place(LITERAL)) & fixed != 0
    };
    let mut calling = shape.slots.iter().filter(|slot| slot.may_call_for_literal());
    calling.all(|slot| sources.contains(&slot.field))
        && sources.iter().all(|&field| {
            is_never_literal(field) || shape.slots.iter().any(|slot| is_code_in(slot, field))
        })
}

fn bits_without_operands(shape: &Shape) -> u128 {
    let unused =
        shape.slots.iter().filter(|slot| is_usually_off(slot)).map(|slot| slot.field.mask());
    let agpr_bits = shape.slots.iter().filter_map(|slot| Some(1 << slot.agpr_bit?));
    let frame = shape.select_mask | shape.reserved | shape.ignored | shape.option_bits();
    unused
        .chain(agpr_bits)
        .fold(frame | u128::from(shape.format.prefix_mask()), |all, bits| all | bits)
}

fn lane(slot: Option<&Slot>) -> String {
    let Slot { field, scale, base, set, ty, flag_bits: [neg, abs, ..], .. } =
        slot.cloned().unwrap_or_default();
    let accepts = union("Classes", set.accepts.iter().map(|class| class.replace("agpr", "vgpr")));
    let [narrow, wide] = ty.counts.map(|count| match slot {
        Some(Slot { codec: Codec::HalfCode, .. }) => {
            format!("Filter::new({accepts}, {count}).of_halves()")
        }
        Some(_) => format!("Filter::new({accepts}, {count})"),
        None => "Filter::EMPTY".to_owned(),
    });
    format!(
        "Lane {{ rotation: {}, mask: {}, base: {base}, filters: [{narrow}, {wide}], sign_bits: {:?} }}",
        (field.start + 64 - scale) % 64,
        ((1 << field.width) - 1) << scale,
        [neg, abs].map(|bit| bit.unwrap_or(NO_SIGN)),
    )
}

/// Whether it is a code whose width is that of its type, with the usual modifiers.
fn is_plain(slot: &Slot) -> bool {
    let is_long_literal = slot.field.width == 0 && slot.set.accepts.contains("literal64");
    matches!(slot.codec, Codec::Code | Codec::HalfCode)
        && !is_long_literal
        && matches!(slot.width.as_deref(), None | Some("PlusTfe"))
        && slot.field.total_width() == slot.field.width
}

/// Whether its vector registers are always accumulators.
fn is_accumulator(slot: &Slot) -> bool {
    slot.set.accepts.contains("agpr") && !slot.set.accepts.contains("vgpr")
}

fn is_usually_off(slot: &Slot) -> bool {
    slot.width.as_deref() == Some("BufferAddress")
        || matches!(&slot.codec, Codec::Immediate(format) if format.style == "Off")
}

/// Its kind of `OddOperand`. A number is one in the low 16 bits, if all its values have a meaning.
fn odd_kind(slot: &Slot) -> Option<&str> {
    if is_accumulator(slot) {
        return (slot.set.accepts.len() == 1 && is_plain(slot)).then_some("Accumulator");
    }
    let Codec::Immediate(format) = &slot.codec else { return None };
    match format.style.as_str() {
        _ if slot.field.mask() != 0xffff => None,
        "Hex" | "Small" | "Decimal" | "DelayAlu" | "Depctr" => Some("Immediate"),
        kind @ ("Branch" | "Wait") => Some(kind),
        _ => None,
    }
}
