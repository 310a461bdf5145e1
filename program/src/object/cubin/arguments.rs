//! Where a declared kernel's arguments are in its constant bank.

use std::ops::Range;

use gpuisa::Target;
use gpuisa::sass::kernel::Start;

use crate::Result;
use crate::error::error;
use crate::model::Declaration;

pub struct Arguments {
    pub start: Start,
    /// In bytes from the first that the bank has for them.
    pub places: Vec<Range<u16>>,
}

impl Arguments {
    /// An argument is aligned within the bank, and where they begin there depends on their size.
    pub fn of(target: Target, kernel: &Declaration) -> Result<Self> {
        let start_for = |size| Start::new(target, size).map_err(|why| error!(Refused, "{why}"));
        let ends = |start: Start| {
            let first = start.argument(0).offset() as u64;
            kernel.parameters.iter().scan(first, move |end, parameter| {
                let place = end.next_multiple_of(parameter.alignment.max(1).into());
                *end = place + u64::from(parameter.size);
                Some(place - first..*end - first)
            })
        };
        let size = |start| ends(start).last().map_or(0, |it| it.end.min(u32::MAX.into()) as u32);
        let start = start_for(size(start_for(0)?))?;
        start_for(size(start))?;
        let places = ends(start).map(|it| it.start as u16..it.end as u16).collect();
        Ok(Self { start, places })
    }

    /// Where they end in the bank, which ends there too.
    pub fn end(&self) -> i32 {
        self.start.argument(self.size()).offset()
    }

    /// In bytes, with the gaps.
    pub fn size(&self) -> u16 {
        self.places.last().map_or(0, |last| last.end)
    }
}
