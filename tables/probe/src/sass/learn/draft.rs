//! What is known so far about a form that is being learned, and the oracle as that form sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use gpuisa_spec_compiler::sass::{
    Bits, Form, Kind, Layout, MAX_RUNS, MAX_TABLE_BITS, Part, Pattern,
};

use super::super::oracle::Oracle;
use super::super::text::{Operand, Place, Text};

/// Why a word has led to no form.
pub type Learned<T> = Result<T, String>;

/// How good a word is to start a form from.
pub struct Seed {
    pub is_reserved: bool,
    /// Words of one form have the same outline, unless they leave out more than predicates.
    pub outline: u64,
    /// It is 0 for a word that nvdisasm does not print.
    pub rank: usize,
    /// Whether it has shown a form to be wrong.
    pub refutes: bool,
}

impl Seed {
    pub const REFUTATION: Self = Self { is_reserved: false, outline: 0, rank: 0, refutes: true };

    pub fn new(layout: &Layout, text: &Text) -> Self {
        let is_plain = |operand: &&Operand| {
            let value = operand.number(Part::Value).unwrap_or(0);
            match operand.kind {
                Kind::Register(file) => value != layout.zero(file),
                Kind::Integer => value.count_ones() > 2,
                _ => !operand.is_special_float(),
            }
        };
        let rank = 1 + 16 * text.richness() + text.operands.iter().filter(is_plain).count();
        Self { is_reserved: text.is_reserved(), outline: text.shape(), rank, refutes: false }
    }
}

pub enum Answer {
    Text(Box<Text>),
    Refused,
    /// Another form has the word.
    Taken,
}

impl Answer {
    pub fn text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// The words that are still free for a new form.
pub struct Subject<'a> {
    pub oracle: &'a Oracle,
    pub taken: &'a [Form],
    /// Every word that is asked about joins it, in case the new form will not cover it.
    pub pool: &'a RefCell<BTreeMap<u128, Seed>>,
    pub seed: u64,
}

impl Subject<'_> {
    pub fn layout(&self) -> &Layout {
        &self.oracle.layout
    }

    pub async fn ask(&self, words: &[u128]) -> Vec<Answer> {
        let is_free = |word: &u128| !self.taken.iter().any(|form| form.matches(*word));
        let free: Vec<u128> = words.iter().copied().filter(is_free).collect();
        let mut texts = self.oracle.ask(&free).await.into_iter();
        let mut pool = self.pool.borrow_mut();
        let mut answer = |word: &u128| match is_free(word).then(|| texts.next().flatten()) {
            Some(Some(text)) => {
                pool.entry(*word).or_insert_with(|| Seed::new(self.layout(), &text));
                Answer::Text(Box::new(text))
            }
            Some(None) => Answer::Refused,
            None => Answer::Taken,
        };
        words.iter().map(&mut answer).collect()
    }
}

/// Bits that together select the names at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub place: Place,
    pub mask: u128,
}

/// Whether a table can have these bits.
pub fn fits_table(mask: u128) -> bool {
    mask.count_ones() as usize <= MAX_TABLE_BITS && Bits::of(mask).runs().len() <= MAX_RUNS
}

pub struct Draft {
    /// The word that the form grows from.
    pub base: u128,
    /// The form with the names of `base` in place of its tables, and with no fixed bits.
    pub skeleton: Form,
    pub groups: Vec<Group>,
    /// The bits that seem to do nothing.
    pub ignored: u128,
    /// The values of groups that the form must not have.
    pub bans: Vec<Pattern>,
    /// The bits that tests have shown to belong together.
    pub merged: Vec<u128>,
}
