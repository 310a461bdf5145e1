//! Where an edit has put everything.

use super::reference::{Point, Side};

/// Turns the addresses of a module into those of its edited file.
pub(crate) struct Moves {
    /// By index.
    pub sections: Vec<SectionMoves>,
}

/// The same for one section.
pub(crate) struct SectionMoves {
    pub old_address: u64,
    pub new_address: u64,
}

impl Moves {
    /// The new address of `point`. Only [`Side::Instruction`] can have none: it is gone, or has another opcode.
    pub fn find(&self, point: Point) -> Option<u64> {
        let section = &self.sections[point.place.section];
        Some(
            point.place.address.wrapping_sub(section.old_address).wrapping_add(section.new_address),
        )
    }

    /// The same, where what is gone gives the place that it had.
    pub fn address(&self, point: Point) -> u64 {
        self.find(point).unwrap_or_else(|| self.address(point.place.on(Side::Label)))
    }

    /// How far `point` has moved.
    pub fn distance(&self, point: Point) -> i64 {
        self.address(point).wrapping_sub(point.place.address) as i64
    }

    /// Whether anything has moved within the section at `index`.
    pub fn within(&self, index: usize) -> bool {
        self.sections[index].old_address != self.sections[index].new_address
    }
}
