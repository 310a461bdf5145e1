//! What the graphs of a module have in common: where each starts, and what leads into it.

use gpuisa::{Flow, amd, sass};

use super::graph::Graph;
use super::jumps::Surroundings;
use crate::Result;
use crate::model::{Function, Module, Place, Relocation, Section, Side};

/// Makes the flow graph of any function of a module.
///
/// ```
/// use gpuisa_program::{model::Module, object::Options};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/saxpy.hsaco");
/// let file = std::fs::read(path)?;
/// let module = Module::read(&file, Options::default())?;
/// let graphs = module.graphs()?;
/// let graph = graphs.of(graphs.functions()[0]);
/// assert!(graph.blocks()[0].is_reached);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Graphs<'a> {
    functions: Vec<Function<'a>>,
    surroundings: Surroundings<'a>,
}

impl<'a> Module<'a> {
    /// Finds what the flow graphs of its functions need.
    pub fn graphs(&'a self) -> Result<Graphs<'a>> {
        let relocations = self.relocations()?;
        let mut around = Surroundings::new(self, self.references_beside(&relocations)?);
        for relocation in relocations.iter().filter(|it| self.is_pending(it)) {
            let goal = self.goal(relocation);
            around.relocated.insert(relocation.site, goal);
            // Debug information names every place, and leads to none.
            if self.sections[relocation.site.section].is_loaded() {
                around.mentions.extend(goal.map(|goal| (goal, relocation.site)));
            }
        }
        let mut functions = Vec::new();
        for section in self.code() {
            gather(section, &mut functions, &mut around);
            for operand in &around.references[section.index].operands {
                if operand.to.side == Side::Label {
                    around.mentions.push((operand.to.place, section.place(operand.site)));
                }
            }
        }
        around.mentions.sort_unstable();
        Ok(Graphs { functions, surroundings: around })
    }

    /// The place that a relocated branch goes to, or that a relocated address is.
    fn goal(&self, relocation: &Relocation) -> Option<Place> {
        let field = self.relocation_field(relocation)?;
        // The addend of any other distance also makes up for where the program counter was read.
        if field.is_relative && field.bits.shift == 0 {
            return None;
        }
        Some(relocation.symbol.place?.plus(self.addend(relocation)?))
    }
}

impl<'a> Graphs<'a> {
    /// One for each graph. It takes in the functions behind it that are part of its code: those within its
    /// symbol, as a cubin's subroutines are, and those that it branches to or runs into.
    pub fn functions(&self) -> &[Function<'a>] {
        &self.functions
    }

    /// The one of [`functions`](Self::functions) that takes in `function`, which must be of the same module.
    pub fn around(&self, function: Function) -> Function<'a> {
        let begun = self.functions.partition_point(|it| it.start() <= function.start());
        self.functions[begun.saturating_sub(1)]
    }

    /// The graph that has `function`.
    pub fn of(&self, function: Function) -> Graph<'a> {
        Graph::new(self.around(function), &self.surroundings)
    }
}

/// Adds the functions of `section`, and notes the branches that leave one.
fn gather<'a>(section: &'a Section, functions: &mut Vec<Function<'a>>, around: &mut Surroundings) {
    let (mut first, mut next, mut claimed_until) = (0, 0, 0);
    let is_alone = section.functions().nth(1).is_none();
    for function in section.functions() {
        let (start, size) = (function.address(), function.parts[0].symbol_size);
        let is_inner = start < claimed_until && !function.is_kernel();
        next += function.parts.len();
        match functions.last_mut().filter(|_| is_inner) {
            Some(outer) => outer.parts = &section.parts[first..next],
            None => {
                (first, claimed_until) = (next - function.parts.len(), start.saturating_add(size));
                functions.push(function);
            }
        }
        let mut goes_on = false;
        for part in function.parts.iter().filter(|part| !is_alone && !part.is_data) {
            for step in part.steps() {
                let Some(scan) = step.scan else { continue };
                let is_padding =
                    [amd::op::S_NOP, amd::op::S_CODE_END, sass::op::NOP].contains(&scan.opcode);
                goes_on = !scan.flow.may_be_last() && (goes_on || !is_padding);
                let site = section.place(step.address);
                let Some(to) = step.branch_target(part.target) else { continue };
                if !(start..function.end()).contains(&to)
                    && around.relocation(site, step.bytes.len()).is_none()
                {
                    around.mentions.push((section.place(to), site));
                    if matches!(scan.flow, Flow::Branch | Flow::ConditionalBranch) {
                        claimed_until = claimed_until.max(to.saturating_add(1).min(section.end()));
                    }
                }
            }
        }
        if goes_on && size == 0 {
            claimed_until = claimed_until.max(function.end().saturating_add(1));
        }
    }
}
