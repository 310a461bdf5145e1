//! Raises what a code object states of its kernels to what their edited code needs.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use gpuisa::amd::kernel::field;
use object::elf::{STV_DEFAULT, STV_PROTECTED};

use super::demand::{Demand, refusal};
use super::registers::Raise;
use crate::model::{Edited, Format, Module, Place};
use crate::object::amd::kernels::with_functions;
use crate::object::amd::launch::{Launch, Output};
use crate::object::amd::launches;
use crate::object::amd::metadata::Metadata;
use crate::object::amd::needs::{Needs, Reach};
use crate::object::elf::Image;
use crate::object::field::Field;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Granted {
    /// Such as `saxpy: 201 VGPRs, up from 4`.
    pub report: Vec<String>,
    /// The new numbers of the headers at these places. Some are among the code, so they are written last.
    pub fields: Vec<(Place, Field, u64)>,
}

/// The metadata may grow, so this comes before the image is asked for its addresses.
pub(crate) fn grant(module: &Module, edited: &[Edited], image: &mut Image) -> Result<Granted> {
    let (mut own, mut of_functions, mut of_all) =
        (HashMap::new(), Demand::default(), Demand::default());
    let exported = LazyCell::new(|| exported(module));
    let has_kernels = LazyCell::new(|| module.functions().any(|it| it.is_kernel()));
    for edit in edited.iter().filter(|_| module.format != Format::Raw) {
        let Some((demand, old)) = Demand::new(edit) else { continue };
        of_all.extend(&demand);
        if edit.function.is_kernel() {
            own.insert(edit.function.start(), demand);
        } else {
            let has_callers_elsewhere = !*has_kernels || exported.contains(&edit.function.start());
            demand.ensure_callable(module, old, has_callers_elsewhere)?;
            of_functions.extend(&demand);
        }
    }
    if of_all.causes.is_empty() {
        return Ok(Granted::default());
    }

    let metadata = Metadata::read(&module.sections)?;
    let kernels = with_functions(module, launches(module, &metadata)?);
    let (mut out, mut report) = (Output { metadata, fields: Vec::new() }, Vec::new());
    let (of_callees, nothing) = (LazyCell::new(|| of_callees(module)), Demand::default());
    for (function, launch) in &kernels {
        let (old, reach) = Needs::of_function(*function);
        let own = own.get(&function.start()).unwrap_or(&nothing);
        let others = match reach {
            Reach::Anything => &of_all,
            _ if reach == Reach::Functions || own.needs.calls => &of_functions,
            _ => &nothing,
        };
        if !own.causes.is_empty() || !others.causes.is_empty() {
            let is_alone = reach == Reach::Itself && !own.needs.calls;
            let callees = if is_alone { Needs::default() } else { *of_callees };
            let kernel = Kernel { module, launch, old, callees, demands: [own, others] };
            let name = function.name.unwrap_or_default().escape_debug();
            report.extend(kernel.meet(&mut out)?.iter().map(|risen| format!("{name}: {risen}")));
        }
    }
    out.metadata.write(image)?;
    Ok(Granted { report, fields: out.fields })
}

/// The places that another file can call.
fn exported(module: &Module) -> HashSet<Place> {
    let is_seen = |visibility| {
        module.format != Format::Linked || [STV_DEFAULT, STV_PROTECTED].contains(&visibility)
    };
    let symbols =
        module.symbols.iter().filter(|it| !it.is_local && is_seen(it.entry.st_visibility()));
    symbols.filter_map(|symbol| symbol.place).collect()
}

/// The most that a call can need, as far as this file tells.
fn of_callees(module: &Module) -> Needs {
    let mut needs = Needs::default();
    let calls_out = module
        .symbols
        .iter()
        .any(|it| !it.is_local && it.entry.st_shndx.get(object::LittleEndian) == 0);
    (needs.registers.vcc, needs.registers.flat_scratch) = (calls_out, calls_out);
    let functions = module.functions().filter(|function| !function.is_kernel());
    functions.fold(needs, |all, function| all.and(Needs::of_function(function).0))
}

/// One kernel that may run new code.
struct Kernel<'k> {
    module: &'k Module<'k>,
    launch: &'k Launch,
    /// What its own code needed, and the most that the code which it calls did.
    old: Needs,
    callees: Needs,
    demands: [&'k Demand; 2],
}

impl Kernel<'_> {
    /// Gives what has risen.
    fn meet(&self, out: &mut Output) -> Result<Vec<String>> {
        let mut added = self.demands[0].needs.and(self.demands[1].needs);
        if added.calls {
            added = added.and(self.callees);
        }
        self.ensure_memory(added)?;
        let (launch, old, added) = (self.launch, self.old.registers, added.registers);
        let mut raise = Raise { launch, descriptor: launch.descriptor, out, risen: Vec::new() };
        if added.vgprs > old.vgprs || added.agprs > old.agprs {
            let outcome = raise.vectors(old, added);
            outcome
                .map_err(|why| self.refusal(|it| it.registers.vgprs + it.registers.agprs, &why))?;
        }
        let hides_more = added.vcc && !old.vcc || added.flat_scratch && !old.flat_scratch;
        if added.sgprs > old.sgprs || hides_more {
            let mut used =
                self.old.and(self.callees).and(Needs { registers: added, ..self.old }).registers;
            used.sgprs = if hides_more { used.sgprs } else { added.sgprs };
            raise.scalars(used).map_err(|why| self.refusal(|it| it.registers.sgprs, &why))?;
        }
        launch.set_blocks(&raise.descriptor, raise.out)?;
        Ok(raise.risen)
    }

    /// No instruction says how much memory it reaches, so none can be granted.
    fn ensure_memory(&self, added: Needs) -> Result<()> {
        let Self { launch, old, .. } = self;
        let is_set_up = launch.descriptor_place.is_none()
            || launch.descriptor.get(field::USER_SGPR_FLAT_SCRATCH_INIT) != Some(0);
        let has_scratch =
            old.scratch || is_set_up && (launch.scratch != 0 || launch.has_dynamic_stack);
        if added.scratch && !has_scratch {
            let why =
                "uses scratch memory, and the kernel is launched without any that it can reach";
            return Err(self.refusal(|it| it.scratch.into(), why));
        }
        let has_shared =
            old.shared_memory || launch.shared_memory != 0 || launch.has_dynamic_shared_memory;
        if added.shared_memory && !has_shared {
            return Err(
                self.refusal(|it| it.shared_memory.into(), "uses LDS, and the kernel has none")
            );
        }
        Ok(())
    }

    /// Blames the new instruction that has the most `weight`.
    fn refusal(&self, weight: impl Fn(Needs) -> u16, why: &str) -> Error {
        let causes = self.demands.iter().flat_map(|demand| &demand.causes);
        let (_, place) = causes.max_by_key(|(needs, _)| weight(*needs)).expect("it has a demand");
        let name = self.module.symbols[self.launch.symbol].name.escape_debug();
        refusal(self.module, *place, why).within(name)
    }
}
