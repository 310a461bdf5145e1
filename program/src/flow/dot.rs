//! A flow graph in Graphviz's language.

use std::fmt::Write;

use gpuisa::text::Printer;

use super::block::Exit;
use super::graph::Graph;
use crate::model::spell;

/// Nothing in it can end a string, or mean anything to Graphviz.
fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl Graph<'_> {
    /// A box for each block that is reached, with its instructions. An edge that falls on is dashed, one of a call or a
    /// return is dotted, and a box that code outside the graph leads to is bold.
    pub fn dot(&self, printer: Printer) -> String {
        let function = self.function();
        let name = quoted(&function.name.unwrap_or("code").escape_debug().to_string());
        let mut text = format!(
            "digraph flow {{\n  label=\"{name}\";\n  labelloc=t;\n  node [shape=box, fontname=monospace];\n"
        );
        for (index, block) in self.blocks().iter().enumerate().filter(|(_, it)| it.is_reached) {
            let (code, mut label) = (self.code(), String::new());
            for it in block.code.clone().map(|it| code.at(it)) {
                let line = spell::instruction(printer.address(it.address), &it.instruction);
                _ = write!(label, "{:04x}  {}\\l", it.address, quoted(&line));
            }
            label += match block.exit {
                Exit::Outside => "(to other code)\\l",
                Exit::Unknown => "(to anywhere)\\l",
                Exit::Undecoded => "(to bytes that do not decode)\\l",
                _ => "",
            };
            let style = if block.entry.is_some() { ", style=bold" } else { "" };
            _ = writeln!(text, "  b{index} [label=\"{label}\"{style}];");
            let goes_on = code.at(block.code.end - 1).instruction.flow().goes_on();
            for &to in self.successors(index) {
                let style = match block.exit {
                    Exit::Call if to == self.successors(index)[0] => " [style=dotted]",
                    _ if to == index + 1 && goes_on => " [style=dashed]",
                    Exit::Resume | Exit::Return => " [style=dotted]",
                    _ => "",
                };
                _ = writeln!(text, "  b{index} -> b{to}{style};");
            }
        }
        text + "}\n"
    }
}
