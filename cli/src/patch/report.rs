//! Shows a patch: each run of changed instructions, before and after.

use std::io::{self, Write};

use gpuisa::text::Printer;

use super::change::Change;
use super::guard::Update;
use crate::input::program::Item;
use crate::spell;

pub fn change(out: &mut impl Write, change: &Change, printer: Printer) -> io::Result<()> {
    let (mut old, mut new) = (change.old.items().peekable(), change.new_items().peekable());
    loop {
        // A run goes on until both sides have the same instruction at the same address.
        let mut run: [Vec<Item>; 2] = Default::default();
        loop {
            match (old.peek(), new.peek()) {
                (Some(a), Some(b)) if a.address == b.address && a.bytes == b.bytes => break,
                (Some(a), b) if b.is_none_or(|b| a.address <= b.address) => {
                    run[0].extend(old.next())
                }
                (_, Some(_)) => run[1].extend(new.next()),
                (_, None) => break,
            }
        }
        if let Some(first) = run[0].first() {
            writeln!(out, "{}:", change.place(first.address))?;
        }
        for (sign, items) in ['-', '+'].into_iter().zip(&run) {
            items.iter().try_for_each(|item| writeln!(out, "{sign} {}", text(item, printer)))?;
        }
        if old.next().zip(new.next()).is_none() {
            return Ok(());
        }
    }
}

pub fn record(out: &mut impl Write, update: &Update) -> io::Result<()> {
    writeln!(
        out,
        ".nv.info: the {} at {:#x} is now at {:#x}",
        update.mnemonic, update.old, update.new
    )
}

fn text(item: &Item, printer: Printer) -> String {
    match &item.decoded {
        Ok(instruction) => spell::instruction(printer.address(item.address), instruction),
        Err(_) => format!("the bytes {}", spell::spaced_hex(item.bytes)),
    }
}
