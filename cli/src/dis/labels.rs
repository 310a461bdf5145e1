//! Finds the branch targets of a section, and numbers them.

use fixedbitset::FixedBitSet;

use crate::input::program::{Part, Section};

/// What the name of every label for a branch target starts with.
pub const PREFIX: &str = ".L";

/// The addresses that get a label.
pub struct Labels {
    /// In order.
    addresses: Vec<u64>,
    first_number: usize,
}

impl Labels {
    /// A target outside the section or within an instruction has no line, and so gets no label.
    pub fn find(section: &Section, first_number: usize) -> Self {
        let offset = |address: u64| usize::try_from(address.wrapping_sub(section.address));
        let mut line_starts = FixedBitSet::with_capacity(section.size);
        let mut addresses = Vec::new();
        for item in section.parts.iter().flat_map(Part::items) {
            line_starts.extend(offset(item.address));
            addresses.extend(item.decoded.iter().flat_map(|it| it.branch_target(item.address)));
        }
        addresses.retain(|&address| offset(address).is_ok_and(|at| line_starts.contains(at)));
        addresses.sort_unstable();
        addresses.dedup();
        Self { addresses, first_number }
    }

    pub fn addresses(&self) -> &[u64] {
        &self.addresses
    }

    pub fn name_at(&self, address: u64) -> Option<String> {
        let index = self.addresses.binary_search(&address).ok()?;
        Some(format!("{PREFIX}{}", self.first_number + index))
    }
}
