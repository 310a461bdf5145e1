//! Lists of slots. The tables make functions of each, with their macro `layouts!`.

use std::fmt::Debug;
use std::hash::Hash;

use super::Pool;

pub struct Layouts<Slot> {
    slots: Pool<Slot>,
    /// Each with the length of its instructions.
    lists: Pool<(u32, Vec<u16>)>,
}

impl<Slot> Default for Layouts<Slot> {
    fn default() -> Self {
        Self { slots: Pool::default(), lists: Pool::default() }
    }
}

impl<Slot: Clone + Debug + Eq + Hash> Layouts<Slot> {
    pub fn index(&mut self, length: u32, slots: impl IntoIterator<Item = Slot>) -> u16 {
        self.lists.index((length, slots.into_iter().map(|slot| self.slots.index(slot)).collect()))
    }

    pub fn count(&self) -> usize {
        self.lists.items().len()
    }

    /// `SLOTS`, `LAYOUT_COUNT` and the call of the macro.
    pub fn emit(&self) -> String {
        let lists = self.lists.items().iter().enumerate().map(|(index, (length, list))| {
            let slots = list.iter().enumerate().map(|(at, slot)| format!("{at}: {slot}"));
            format!("{index} {length} [{}]\n", Vec::from_iter(slots).join(", "))
        });
        format!(
            "const SLOTS: &[Slot] = &{:?};\npub const LAYOUT_COUNT: usize = {};\nlayouts! {{ {} }}\n",
            self.slots.items(),
            self.count(),
            String::from_iter(lists)
        )
    }
}
