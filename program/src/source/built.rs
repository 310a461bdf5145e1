//! The bytes that a text has come to, and the way from their code back to its chunks.

use std::collections::HashMap;

use gpuisa::Target;

use super::assembly::Assembly;
use super::setting::{Output, Setting, Spot};
use super::text::Source;
use crate::Result;
use crate::error::error;
use crate::model::Module;
use crate::model::unit::Home;

/// The raw code or the file of a text, which can [name the lines](crate::hazards::locate) of its hazards.
pub struct Built<'a> {
    /// All of it.
    pub bytes: Vec<u8>,
    target: Option<Target>,
    pub(crate) source: &'a Source<'a>,
    pub(crate) setting: Setting<'a>,
    /// An error here matters only once a line is asked for.
    pub(crate) homes: Result<Homes>,
}

/// Where each symbol is, and where code without one is.
pub(crate) struct Homes {
    symbols: HashMap<String, Spot>,
    /// The offset at which each chunk of code starts, and its index.
    chunks: Vec<(usize, usize)>,
}

impl Setting<'_> {
    /// Reads the `bytes` that a text for `target` came to.
    pub fn module<'b>(&self, bytes: &'b [u8], target: Option<Target>) -> Result<Module<'b>> {
        let target =
            target.ok_or_else(|| error!(NoTarget, "the text does not state its target"))?;
        match self.output {
            Output::Raw => Ok(Module::raw(bytes, target)),
            _ => Module::read(bytes, self.options),
        }
    }
}

impl Built<'_> {
    /// Reads its bytes.
    pub fn module(&self) -> Result<Module<'_>> {
        self.setting.module(&self.bytes, self.target)
    }
}

impl Assembly {
    /// As [`into_bytes`](Self::into_bytes), for a caller that goes on to the hazards. It must be made of `source` with `setting`.
    pub fn build<'a>(self, source: &'a Source, setting: Setting<'a>) -> Result<Built<'a>> {
        let (target, homes) = (self.target, self.homes());
        Ok(Built { bytes: self.into_bytes()?, target, source, setting, homes })
    }

    fn homes(&self) -> Result<Homes> {
        let (mut chunks, mut end) = (Vec::new(), 0);
        let full = (0..self.chunks.len()).filter(|&index| !self.chunks[index].code.is_empty());
        for (index, (gap, chunk)) in full.zip(self.aligned()?) {
            chunks.push((end + gap, index));
            end += gap + chunk.code.len();
        }
        let mut symbols = HashMap::new();
        if let Some((unit, by_section)) = &self.unit {
            for symbol in &unit.symbols {
                if let Home::Section(section) = symbol.home {
                    symbols
                        .insert(symbol.name.clone(), (by_section[section], symbol.value as usize));
                }
            }
        }
        Ok(Homes { symbols, chunks })
    }
}

impl Homes {
    /// What is `offset` bytes behind a symbol, or else behind the start of the code.
    pub fn find(&self, symbol: Option<&str>, offset: u64) -> Option<Spot> {
        let offset = usize::try_from(offset).ok()?;
        if let Some(symbol) = symbol {
            return self.symbols.get(symbol).map(|&(chunk, start)| (chunk, start + offset));
        }
        let &(start, chunk) =
            self.chunks[..self.chunks.partition_point(|it| it.0 <= offset)].last()?;
        Some((chunk, offset - start))
    }
}
