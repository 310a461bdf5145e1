//! Learns which control bits a form allows.

use gpuisa_spec_compiler::sass::{Control, Form};

use super::super::oracle::Oracle;
use super::super::predict::allows;
use super::super::sample::{self, scheduled};

/// The random control bits that test rules which are already in the spec.
const RETESTS: usize = 12;

/// The rules for `word`, which nvdisasm prints.
pub async fn learn(oracle: &Oracle, word: u128) -> Control {
    let layout = &oracle.layout;
    let stall = layout.stall.get(word) as u32;
    let sets = [
        &|value| scheduled(layout, word, value, false),
        &|value| scheduled(layout, word, value, true),
        &|value| scheduled(layout, word, 1, false) | layout.reuse.place(value.into()),
        &|value| scheduled(layout, word, stall, true) | layout.reuse.place(value.into()),
    ] as [&dyn Fn(u32) -> u128; 4];
    let mut words: Vec<u128> = sets.iter().flat_map(|set| (0..16).map(set)).collect();
    words.extend([&layout.write_barrier, &layout.read_barrier].map(|field| word & !field.mask()));
    words.push(word | layout.wait_mask.mask());
    let legal: Vec<bool> = oracle.ask(&words).await.iter().map(Option::is_some).collect();
    let set =
        |index: usize| (0..16).fold(0, |set, bit| set | u16::from(legal[16 * index + bit]) << bit);
    Control {
        stalls: set(0),
        stalls_with_yield: set(1),
        reuse: set(2),
        reuse_with_yield: set(3),
        write_barrier: legal[64],
        read_barrier: legal[65],
        wait: legal[66],
    }
}

/// The rules of `form`, which are learned anew if they fail a test.
pub async fn recheck(oracle: &Oracle, form: &Form, seed: u64) -> Control {
    let layout = &oracle.layout;
    let base = sample::typical(layout, form);
    let mut random = sample::generator(base, seed);
    let mut words = vec![
        base & !layout.write_barrier.mask(),
        base & !layout.read_barrier.mask(),
        base | layout.wait_mask.mask(),
    ];
    for round in 0..RETESTS {
        let word = scheduled(layout, base, random.u32(..16), random.bool());
        let reuse = sample::noise(&mut random) & layout.reuse.mask();
        let word = if round == 1 { base } else { word };
        words.push(if round % 2 == 0 { word } else { word | reuse });
    }
    let answers = oracle.ask(&words).await;
    let holds = |(&word, answer): (&u128, &Option<_>)| {
        answer.is_some() == allows(layout, form.control, word)
    };
    match words.iter().zip(&answers).all(holds) {
        true => form.control,
        false => learn(oracle, base).await,
    }
}
