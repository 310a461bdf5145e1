//! Words to ask about: of a form, near a form, and from nowhere.

use fastrand::Rng;
use gpuisa_spec_compiler::sass::{Bits, Field, Form, Layout, Part, Pattern, is_reserved};

use super::predict::allows;

/// A generator that depends only on `word` and the run's seed, so that a rerun asks the same.
pub fn generator(word: u128, seed: u64) -> Rng {
    let mixed = (word ^ word >> 61).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    Rng::with_seed((mixed >> 64) as u64 ^ seed)
}

/// `word` without barriers or reuse, and with this stall.
pub fn scheduled(layout: &Layout, word: u128, stall: u32, yields: bool) -> u128 {
    word & !(layout.control_mask() | layout.reuse.mask())
        | layout.write_barrier.mask()
        | layout.read_barrier.mask()
        | layout.stall.place(stall.into())
        | layout.no_yield.place((!yields).into())
}

/// Random bits, of which a half, a quarter or an eighth are set.
pub fn noise(random: &mut Rng) -> u128 {
    (0..random.u8(1..=3)).fold(u128::MAX, |bits, _| bits & random.u128(..))
}

/// The plainest word of `form`, where no operand has a value that text treats specially.
pub fn typical(layout: &Layout, form: &Form) -> u128 {
    const ALTERNATE: u128 = u128::MAX / 3;
    let mut word = layout.guard.mask();
    for (&part, field) in form.slots.iter().flat_map(|slot| &slot.parts) {
        let raw = if field.bits.width() > 3 { ALTERNATE >> 1 } else { 0 };
        let plain = field.holding(0).filter(|_| raw == 0 || part.is_flag());
        word |= plain.map_or(field.bits.place(raw), |pattern| pattern.value);
    }
    for table in form.tables() {
        let plainest = table.choices().min_by_key(|(_, name)| is_reserved(name));
        word = plainest.map_or(word, |(choice, _)| choice.apply(word));
    }
    let word = match form.control.stalls {
        0 => scheduled(layout, word, form.control.stalls_with_yield.trailing_zeros(), true),
        stalls => scheduled(layout, word, stalls.trailing_zeros(), false),
    };
    match form.fixed.apply(word) {
        word if form.matches(word) => word,
        word => form.overlap(form).map_or(word, |pattern| pattern.apply(word)),
    }
}

/// The values of a field that nvdisasm might treat specially.
pub fn extremes(field: &Field) -> [Pattern; 2] {
    [0, u128::MAX].map(|word| Pattern::new(field.bits.mask(), word))
}

/// Words of `form` that differ from `base` in few of its fields, or in many. Among them is each value of
/// each table, and each extreme of each operand.
pub fn within(
    layout: &Layout,
    form: &Form,
    base: u128,
    count: usize,
    random: &mut Rng,
) -> Vec<u128> {
    let fields: Vec<&Field> = form.slots.iter().flat_map(|slot| slot.parts.values()).collect();
    let tables: Vec<Vec<Pattern>> =
        form.tables().map(|table| table.choices().map(|(choice, _)| choice).collect()).collect();
    let ignored = layout.ignored(form) & !layout.reuse.mask();
    let mut vary = |(round, forced): (usize, Pattern)| {
        let odds = [6, 2, 1][round % 3];
        let mut word = base;
        for field in &fields {
            let mask = field.bits.mask();
            let choice = match random.u8(..6 * odds) {
                extreme @ 0..2 => extremes(field)[usize::from(extreme)],
                2 => Pattern::new(
                    mask,
                    field.bits.place(1 << random.usize(..field.bits.width().max(1))),
                ),
                3..6 => Pattern::new(mask, random.u128(..)),
                _ => continue,
            };
            word = choice.apply(word);
        }
        for choices in &tables {
            if random.u8(..odds) == 0 {
                word = choices[random.usize(..choices.len())].apply(word);
            }
        }
        word = match random.u8(..4) {
            0 => word & !ignored,
            1 => word,
            _ => word ^ noise(random) & ignored,
        };
        word ^= noise(random) & layout.guard_mask();
        word = forced.apply(word);
        if allows(layout, form.control, word) { word } else { word & !layout.reuse.mask() }
    };
    let wide = fields.iter().filter(|field| field.bits.width() > 1);
    let bytes = wide
        .clone()
        .filter(|field| field.bits.width() > 8)
        .filter_map(|field| field.holding(u8::MAX.into()));
    let special =
        wide.flat_map(|field| extremes(field)).chain(bytes).chain(tables.iter().flatten().copied());
    let reuse = layout.reuse.0.iter().map(|bit| Pattern::new(layout.reuse.mask(), 1 << bit));
    let last =
        form.slots.iter().flat_map(|slot| slot.parts.values()).filter(|field| field.bias != 0);
    let last = last.filter_map(|field| field.holding(field.get(u128::MAX) - 1));
    let mut forced: Vec<Pattern> = special.chain(reuse).chain(last).collect();
    forced.resize(forced.len().max(count), Pattern::default());
    let shift = forced.len() ^ base.count_ones() as usize;
    let words = (shift..).zip(forced).map(&mut vary).chain(with_barriers(layout, form, base));
    words.filter(|&word| form.matches(word)).collect()
}

/// Each modifier of a form that has few operands, with the barriers that the form allows and with each
/// that it does not. Such a form can be several operations, with rules of their own.
fn with_barriers(layout: &Layout, form: &Form, base: u128) -> Vec<u128> {
    const FEW: usize = 2;
    let control = form.control;
    let fields = [
        (control.write_barrier, &layout.write_barrier),
        (control.read_barrier, &layout.read_barrier),
        (control.wait, &layout.wait_mask),
    ];
    let allowed =
        fields.iter().filter(|field| field.0).fold(0, |mask, field| mask | field.1.mask());
    let flips: Vec<u128> = fields
        .iter()
        .filter(|field| !field.0)
        .map(|field| field.1.mask())
        .chain([allowed])
        .collect();
    let choices =
        form.modifiers.iter().filter(|_| form.slots.len() <= FEW).flat_map(|table| table.choices());
    let choices = choices.filter(|(choice, name)| choice.mask != 0 && !is_reserved(name));
    choices
        .flat_map(|(choice, _)| flips.iter().map(move |flip| choice.apply(base) ^ flip))
        .collect()
}

/// Words that `form` does not have, though they differ from it in few of the bits that select it.
pub fn around(layout: &Layout, form: &Form, random: &mut Rng) -> Vec<u128> {
    let base = typical(layout, form);
    let mut words = Vec::new();
    let fixed = Bits::of(form.fixed.mask & !layout.code_mask());
    let mut selectors = fixed.0.clone();
    words.extend(fixed.0.iter().map(|bit| base ^ 1 << bit));
    for table in form.tables() {
        let absent = (0..table.entries.len()).filter(|&value| table.entries[value].is_none());
        let mask = table.bits.mask();
        words.extend(absent.map(|value| base & !mask | table.bits.place(value as u128)));
        selectors.extend(&table.bits.0);
    }
    // Some forms lack an operand that their neighbours have, and demand `RZ` or 0 in its place.
    let mut blank = Pattern::new(layout.ignored(form), 0);
    for slot in &form.slots {
        for (&part, field) in &slot.parts {
            let unused = field.holding(slot.kind.file(part).map_or(0, |file| layout.zero(file)));
            blank = unused.and_then(|unused| blank.and(unused)).unwrap_or(blank);
        }
    }
    words.extend(words.iter().map(|&word| blank.apply(word)).collect::<Vec<_>>());
    words.extend(form.exceptions.iter().map(|exception| exception.apply(base)));
    if !words.is_empty() {
        let registers = form.slots.iter().filter_map(|slot| slot.parts.get(&Part::Value));
        let kept = registers.fold(0, |mask, field| mask | field.bits.mask());
        let free = !(kept | layout.code_mask() | layout.control_mask() | layout.reuse.mask());
        for round in 0..8 * selectors.len().min(12) {
            let flips = (0..2 + round % 4).map(|_| 1 << selectors[random.usize(..selectors.len())]);
            let near = flips.fold(base, |word, flip: u128| word ^ flip);
            words.push(if round % 3 == 0 { near ^ noise(random) & free } else { near });
        }
    }
    words.retain(|&word| !form.matches(word));
    words
}

/// Words that none of `forms` has, with any values in the bits that tell those forms apart.
pub fn between(layout: &Layout, forms: &[Form], random: &mut Rng) -> Vec<u128> {
    const MOST: u32 = 11;
    let selecting = |form: &Form| {
        let partial = form.tables().filter(|table| {
            table.choices().filter(|(_, name)| !is_reserved(name)).count() < table.entries.len()
        });
        partial.fold(form.fixed.mask, |mask, table| mask | table.bits.mask())
    };
    let numbers =
        forms.iter().flat_map(|form| &form.slots).filter_map(|slot| slot.parts.get(&Part::Value));
    let kept = numbers
        .filter(|field| field.bits.width() > 3)
        .fold(layout.code_mask(), |mask, field| mask | field.bits.mask());
    let bits = Bits::of(forms.iter().fold(0, |mask, form| mask | selecting(form)) & !kept);
    let bases: Vec<u128> = forms.iter().map(|form| typical(layout, form)).collect();
    let mut word = |index: u128| {
        let base = bases[random.usize(..bases.len())];
        match bits.width() <= MOST as usize {
            true => base & !bits.mask() | bits.place(index),
            false => base ^ noise(random) & bits.mask(),
        }
    };
    let words = (0..1 << MOST.min(bits.width() as u32)).map(&mut word);
    words.filter(|&word| !forms.iter().any(|form| form.matches(word))).collect()
}

/// A word with this opcode and variant, and random operands.
pub fn filled(layout: &Layout, code: u128, random: &mut Rng) -> u128 {
    let fill = noise(random) & !(layout.code_mask() | layout.guard_mask());
    scheduled(layout, code | fill | layout.guard.mask(), 1, false)
}
