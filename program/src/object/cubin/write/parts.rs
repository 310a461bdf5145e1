//! Which sections and symbols a cubin has, and their numbers.

use std::collections::HashMap;

use gpuisa::Target;
use gpuisa_tables::cubin::Cubin;
use object::elf::*;

use super::kernel::Kernel;
use crate::object::cubin::entries::ENTRY;

/// The sections before the parts: none, the two tables of names, and the symbols.
pub const SYMBOLS: u32 = 3;
/// In `st_other`: cuobjdump's `STO_CUDA_RESERVED_SHARED`.
const RESERVED_SHARED: u8 = 0xa0;

/// A section. A number is that of a kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    ToolNote,
    CudaNote,
    Info,
    Compat,
    KernelInfo(usize),
    CallGraph,
    Actions,
    Constants(usize),
    Code(usize),
    Shared(usize),
    Reserved,
}

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub part: Option<Part>,
    pub binding: u8,
    pub kind: u8,
    pub other: u8,
    pub value: u64,
    pub size: u64,
}

pub struct Plan<'a> {
    pub target: Target,
    pub facts: &'static Cubin,
    pub kernels: &'a [Kernel<'a>],
    pub parts: Vec<Part>,
    /// The local ones first.
    pub symbols: Vec<Symbol>,
    section_numbers: HashMap<Part, u32>,
    /// By its section and its kind, the number of each symbol that is at a section's start.
    symbol_numbers: HashMap<(Part, u8), u32>,
}

impl<'a> Plan<'a> {
    pub fn new(target: Target, facts: &'static Cubin, kernels: &'a [Kernel<'a>]) -> Self {
        use Part::*;
        let each = || 0..kernels.len();
        // The top byte of `e_flags` is the number of the CUDA note's section, which is 6.
        let mut parts = vec![CallGraph, ToolNote, CudaNote, Info];
        parts.extend((!facts.compat.is_empty()).then_some(Compat));
        parts.extend(each().map(KernelInfo));
        let code = each().map(Code);
        let shared = each().filter(|&it| kernels[it].shared_memory().is_some()).map(Shared);
        let memory = code.chain(shared).chain(facts.file.reserved_in_use.map(|_| Reserved));
        match facts.file.has_old_layout {
            true => parts.extend([Actions].into_iter().chain(each().map(Constants)).chain(memory)),
            false => parts.extend(memory.chain(each().map(Constants))),
        }
        let section_numbers = parts.iter().copied().zip(SYMBOLS + 1..).collect();
        let (symbols, symbol_numbers) = Default::default();
        let mut plan =
            Self { target, facts, kernels, parts, symbols, section_numbers, symbol_numbers };
        plan.symbols =
            plan.section_symbols().chain(plan.functions()).chain(plan.reserved()).collect();
        plan.symbols.sort_by_key(|symbol| symbol.binding != STB_LOCAL);
        let first = plan.symbols.iter().zip(1..).filter(|(symbol, _)| symbol.value == 0);
        plan.symbol_numbers =
            first.filter_map(|(it, number)| Some(((it.part?, it.kind), number))).collect();
        plan
    }

    /// The number of a section, or 0 if there is none such.
    pub fn section(&self, part: Part) -> u32 {
        self.section_numbers.get(&part).copied().unwrap_or(0)
    }

    /// The number of the symbol of a section.
    pub fn section_symbol(&self, part: Part) -> u32 {
        self.symbol_numbers[&(part, STT_SECTION)]
    }

    /// The number of the symbol of a kernel.
    pub fn kernel_symbol(&self, kernel: usize) -> u32 {
        self.symbol_numbers[&(Part::Code(kernel), STT_FUNC)]
    }

    pub fn name(&self, part: Part) -> String {
        let of =
            |prefix, kernel: usize| format!("{prefix}.{}", self.kernels[kernel].declaration.name);
        match part {
            Part::ToolNote => ".note.nv.tkinfo".into(),
            Part::CudaNote => ".note.nv.cuinfo".into(),
            Part::Info => ".nv.info".into(),
            Part::Compat => ".nv.compat".into(),
            Part::KernelInfo(kernel) => of(".nv.info", kernel),
            Part::CallGraph => ".nv.callgraph".into(),
            Part::Actions => ".nv.rel.action".into(),
            Part::Constants(kernel) => of(".nv.constant0", kernel),
            Part::Code(kernel) => of(".text", kernel),
            Part::Shared(kernel) => of(".nv.shared", kernel),
            Part::Reserved => ".nv.shared.reserved.0".into(),
        }
    }

    fn section_symbols(&self) -> impl Iterator<Item = Symbol> {
        let has_one = |part: &&Part| match **part {
            Part::Info | Part::Compat | Part::KernelInfo(_) => false,
            Part::Shared(kernel) => self.kernels[kernel].declaration.shared_memory != 0,
            Part::Reserved => self.facts.file.reserved_for_workaround != 0,
            _ => true,
        };
        self.parts.iter().filter(has_one).map(|&part| Symbol {
            name: self.name(part),
            part: Some(part),
            kind: STT_SECTION,
            ..Symbol::default()
        })
    }

    /// A subroutine reaches to the next one, and a kernel to the end of them all.
    fn functions(&self) -> impl Iterator<Item = Symbol> {
        self.kernels.iter().enumerate().flat_map(|(index, kernel)| {
            let end = kernel.code.len() as u64;
            let function = move |name: &String, value, end: u64| Symbol {
                name: name.clone(),
                part: Some(Part::Code(index)),
                kind: STT_FUNC,
                value,
                size: end - value,
                ..Symbol::default()
            };
            let ends = kernel.subroutines.keys().skip(1).copied().chain([end]);
            let subroutines = kernel.subroutines.iter().zip(ends);
            let own = function(&kernel.declaration.name, 0, end);
            subroutines
                .map(move |((&start, name), end)| function(name, start, end))
                .chain([Symbol { binding: STB_GLOBAL, other: ENTRY, ..own }])
        })
    }

    /// Those that tell the driver how much of the reserved shared memory is in use.
    fn reserved(&self) -> Vec<Symbol> {
        let (file, part) = (&self.facts.file, Some(Part::Reserved));
        let Some(in_use) = file.reserved_in_use else { return Vec::new() };
        let object = |name: &str, value: u32| Symbol {
            name: name.into(),
            binding: STB_WEAK,
            kind: STT_OBJECT,
            value: value.into(),
            size: size_of::<u32>() as u64,
            ..Symbol::default()
        };
        let alias = object("__nv_reservedSMEM_offset_0_alias", in_use);
        let mut all = vec![
            object(".nv.reservedSmem.offset0", in_use),
            Symbol { part, kind: STT_NOTYPE, other: RESERVED_SHARED, size: 0, ..alias },
        ];
        if let size @ 1.. = file.reserved_for_workaround.into() {
            all.push(Symbol { part, size, ..object("__nv_reservedSMEM_gb10b_war_var", in_use) });
        }
        if file.states_reserved_end && self.kernels.iter().any(|it| it.shared_memory().is_some()) {
            all.push(object(".nv.reservedSmem.cap", self.facts.start.shared_memory.into()));
        }
        all
    }
}
