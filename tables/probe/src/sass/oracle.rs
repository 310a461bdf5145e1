//! Lets thousands of learners share each run of nvdisasm, which is slow to start, and keeps its answers.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use anyhow::Result;
use gpuisa_probe::{cubins, nvdisasm, tools};
use gpuisa_spec_compiler::sass::Layout;

use super::text::Text;

/// nvdisasm, for one architecture.
pub struct Oracle {
    pub layout: Layout,
    /// Some compiled words of each opcode and variant, which random ones might never find.
    pub compiled: HashMap<u128, Vec<u128>>,
    chip: String,
    store: PathBuf,
    /// The address at which each word was printed, and its text, which is empty if it has none.
    answers: RefCell<HashMap<u128, (u32, Box<str>)>>,
    wanted: RefCell<Vec<u128>>,
}

impl Oracle {
    pub fn open(chip: &str, layout: Layout) -> Result<Self> {
        let store = tools::cached(&format!("answers-{chip}.tsv"), |path| Ok(fs::write(path, "")?))?;
        let row = |line: &str| {
            let (word, rest) = line.split_once('\t')?;
            let (address, text) = rest.strip_suffix(';')?.split_once('\t')?;
            Some((u128::from_str_radix(word, 16).ok()?, (address.parse().ok()?, text.into())))
        };
        let answers = RefCell::new(fs::read_to_string(&store)?.lines().filter_map(row).collect());
        // One word serves for all that differ only in their registers, immediates and control bits.
        const OPERANDS: u128 = (1 << 72) - (1 << 12);
        let mut kinds = BTreeMap::new();
        for word in cubins::distinct_words(chip)? {
            kinds
                .entry(word & !(OPERANDS | layout.control_mask() | layout.reuse.mask()))
                .or_insert(word);
        }
        let mut compiled: HashMap<_, Vec<_>> = HashMap::new();
        kinds
            .into_values()
            .for_each(|word| compiled.entry(word & layout.code_mask()).or_default().push(word));
        Ok(Self { layout, compiled, chip: chip.into(), store, answers, wanted: RefCell::default() })
    }

    /// The text of each word, or `None` where nvdisasm refuses it or prints nothing.
    pub async fn ask(&self, words: &[u128]) -> Vec<Option<Text>> {
        let is_known = |word: &u128| self.answers.borrow().contains_key(word);
        let unknown: Vec<u128> = words.iter().copied().filter(|word| !is_known(word)).collect();
        if let Some(&witness) = unknown.first() {
            self.wanted.borrow_mut().extend(unknown);
            let ready = |_: &mut Context| match is_known(&witness) {
                true => Poll::Ready(()),
                false => Poll::Pending,
            };
            std::future::poll_fn(ready).await;
        }
        let answers = self.answers.borrow();
        let text = |(address, text): &(u32, Box<str>)| Text::parse(text, *address, &self.layout);
        words.iter().map(|word| text(&answers[word])).collect()
    }

    /// Runs `task`, and asks nvdisasm whenever all parts of it wait for answers.
    pub fn run<T>(&self, task: impl Future<Output = T>) -> Result<T> {
        let mut task = pin!(task);
        let (mut rounds, mut asked) = (0, 0);
        loop {
            if let Poll::Ready(result) = task.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                eprintln!("{}: asked about {asked} new words in {rounds} rounds", self.chip);
                return Ok(result);
            }
            let mut words = self.wanted.take();
            words.sort_unstable();
            words.dedup();
            (rounds, asked) = (rounds + 1, asked + words.len());
            self.answer(&words)?;
        }
    }

    fn answer(&self, words: &[u128]) -> Result<()> {
        let mut store = BufWriter::new(File::options().append(true).open(&self.store)?);
        let bytes: Vec<_> = words.iter().map(|word| word.to_le_bytes()).collect();
        for (word, printed) in words.iter().zip(nvdisasm::decode_legal(&self.chip, &bytes)?) {
            let (address, text) = printed.unwrap_or_default();
            writeln!(store, "{word:x}\t{address}\t{text};")?;
            self.answers.borrow_mut().insert(*word, (address, text.into()));
        }
        Ok(store.flush()?)
    }
}

/// Runs the tasks side by side, so that their questions go into the same batches.
pub async fn together<T>(tasks: impl IntoIterator<Item = impl Future<Output = T>>) -> Vec<T> {
    let mut tasks: Vec<_> = tasks.into_iter().map(|task| (Box::pin(task), None)).collect();
    std::future::poll_fn(|context| {
        for (task, result) in tasks.iter_mut().filter(|(_, result)| result.is_none()) {
            if let Poll::Ready(value) = task.as_mut().poll(context) {
                *result = Some(value);
            }
        }
        match tasks.iter().all(|(_, result)| result.is_some()) {
            true => Poll::Ready(tasks.drain(..).filter_map(|(_, result)| result).collect()),
            false => Poll::Pending,
        }
    })
    .await
}
