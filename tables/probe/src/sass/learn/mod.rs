//! Learns the forms of an architecture from nvdisasm's answers.
//!
//! A form grows from one word that nothing covers yet. Flipping each bit finds the `operands`, flipping
//! pairs finds the `tables`, and random words then `refine` it until it predicts all of them.

mod aliases;
mod control;
mod cover;
mod defaults;
mod draft;
mod hidden;
mod operands;
mod refine;
mod tables;

use gpuisa_spec_compiler::sass::{Architecture, Form};

use super::oracle::{Oracle, together};
use super::{Options, sample};
use cover::Cover;

/// How often the variants of an opcode lend each other their words.
const EXCHANGES: usize = 3;

/// The forms of `own`, which keeps those that still hold. `others` lend theirs, the nearest first.
pub async fn architecture(
    oracle: &Oracle,
    own: &Architecture,
    others: &[&Architecture],
    opcodes: &[u128],
    options: &Options,
) -> Vec<Form> {
    let all = opcodes.iter().map(|&opcode| instruction(oracle, own, others, opcode, options));
    together(all).await.concat()
}

async fn instruction(
    oracle: &Oracle,
    own: &Architecture,
    others: &[&Architecture],
    opcode: u128,
    options: &Options,
) -> Vec<Form> {
    let layout = &oracle.layout;
    let codes = (0..1 << layout.variant.width())
        .map(|variant| layout.opcode.place(opcode) | layout.variant.place(variant));
    let mut covers =
        together(codes.map(|code| Cover::start(oracle, code, own, others, options))).await;
    for exchange in 0..=EXCHANGES {
        together(covers.iter_mut().map(Cover::extend)).await;
        let forms = covers.iter().flat_map(|cover| &cover.forms);
        let words: Vec<u128> = forms.map(|form| sample::typical(layout, form)).collect();
        if exchange < EXCHANGES {
            together(covers.iter_mut().map(|cover| cover.borrow_words(&words))).await;
        }
    }
    covers.into_iter().flat_map(|cover| hidden::reveal(layout, cover.forms)).collect()
}
