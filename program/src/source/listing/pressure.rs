//! How many registers are live at each line of a listing.

use std::collections::HashSet;

use gpuisa::{RegisterFile, Vendor};

use crate::Result;
use crate::model::{Function, Module, Place};

/// The files that are counted. The first two decide how many waves fit, and so make the peak.
const AMD: [RegisterFile; 3] = [RegisterFile::V, RegisterFile::A, RegisterFile::S];
const SASS: [RegisterFile; 3] = [RegisterFile::R, RegisterFile::UR, RegisterFile::P];

struct Line {
    place: Place,
    /// `None` for a file of which the function names no register.
    counts: [Option<u16>; 3],
    is_peak: bool,
}

pub struct Pressure {
    files: [RegisterFile; 3],
    /// In order.
    lines: Vec<Line>,
}

impl Pressure {
    /// For `functions`, or else all. It counts only the registers that a function names.
    pub fn new<'a>(module: &'a Module<'a>, functions: Option<&[Function<'a>]>) -> Result<Self> {
        let is_amd = module.target.vendor() == Vendor::Amd;
        let (graphs, files) = (module.graphs()?, if is_amd { AMD } else { SASS });
        let (mut lines, mut seen) = (Vec::new(), HashSet::new());
        for &function in functions.unwrap_or(graphs.functions()) {
            let outer = graphs.around(function);
            if !seen.insert(outer.start()) {
                continue;
            }
            let graph = graphs.of(outer);
            let (live, first) = (graph.live()?, lines.len());
            live.for_each(|index, registers| {
                let registers = registers.and(live.named());
                let count =
                    |file| (live.named().count(file) != 0).then(|| registers.count(file) as u16);
                let place = Place { section: outer.section, address: graph.code().address(index) };
                if graph.blocks()[graph.block_of(index)].is_reached {
                    lines.push(Line { place, counts: files.map(count), is_peak: false });
                }
            });
            let weight =
                |line: &Line| line.counts[..1 + usize::from(is_amd)].iter().flatten().sum::<u16>();
            let peak = lines[first..].iter().map(weight).max().filter(|&peak| peak != 0);
            lines[first..].iter_mut().for_each(|line| line.is_peak = Some(weight(line)) == peak);
        }
        lines.sort_unstable_by_key(|line| line.place);
        Ok(Self { files, lines })
    }

    /// `live: 5 v, 12 s, peak`
    pub fn at(&self, place: Place) -> Option<String> {
        let line = &self.lines[self.lines.binary_search_by_key(&place, |line| line.place).ok()?];
        let counts = line.counts.iter().zip(self.files);
        let mut parts = Vec::from_iter(
            counts.filter_map(|(&count, file)| Some(format!("{} {}", count?, file.name()))),
        );
        parts.extend(line.is_peak.then(|| "peak".into()));
        (!parts.is_empty()).then(|| format!("live: {}", parts.join(", ")))
    }
}
