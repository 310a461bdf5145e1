//! Finds the hazards of a module.

use std::collections::HashMap;

use gpuisa::Vendor;
use gpuisa::hazard::{Hazard, amd::Tracker};

use super::finding::{Finding, Site};
use super::paths::Paths;
use super::{amd, sass};
use crate::flow::{Graphs, Pass};
use crate::model::{Function, Module, Place};
use crate::{Result, schedule};

/// Finds and mends the hazards of any function of a module.
pub(crate) struct Checker<'a> {
    pub module: &'a Module<'a>,
    pub graphs: Graphs<'a>,
    /// Those of each kernel, by its name.
    vgprs: HashMap<String, u32>,
}

impl<'a> Module<'a> {
    /// Each instruction that comes too soon behind another on some path, in the order of the code.
    ///
    /// A kernel, and code without a name, starts with nothing in flight. Any other function follows the compilers'
    /// convention: it may start with any load in flight, and returns with none.
    ///
    /// ```
    /// use gpuisa::Target;
    /// use gpuisa_program::{model::Module, object::Options, source};
    ///
    /// let text = "v_readfirstlane_b32 s0, v0\n buffer_load_dword v1, off, s[0:3], 0".into();
    /// let code = source::assemble(&text, source::Setting::new(Options::of(Target::GFX900)))?.into_bytes()?;
    /// let findings = Module::raw(&code, Target::GFX900).hazards()?;
    /// assert_eq!(findings[0].advice, "add `s_nop 4` before it");
    /// # Ok::<(), gpuisa_program::Error>(())
    /// ```
    pub fn hazards(&'a self) -> Result<Vec<Finding>> {
        let (checker, mut all) = (Checker::new(self)?, Vec::new());
        for &function in checker.graphs.functions() {
            all.extend(checker.check(function)?);
        }
        Ok(all)
    }
}

impl<'a> Checker<'a> {
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        // Only one erratum asks for these, so a damaged note does not stand in the way of all others.
        let kernels =
            (module.target.vendor() == Vendor::Amd).then(|| module.kernels().ok()).flatten();
        let vgprs = kernels
            .into_iter()
            .flatten()
            .map(|it| (it.name, it.registers + it.accumulation_registers));
        Ok(Self { module, graphs: module.graphs()?, vgprs: vgprs.collect() })
    }

    pub(super) fn paths(&self, function: Function) -> Paths<'a> {
        let graph = self.graphs.of(function);
        let vgprs = graph.function().name.and_then(|name| self.vgprs.get(name));
        Paths { vgprs: vgprs.and_then(|&count| count.try_into().ok()), graph }
    }

    /// Those of the graph that has `function`.
    pub fn check(&self, function: Function) -> Result<Vec<Finding>> {
        let (paths, mut findings, mut found) = (self.paths(function), Vec::new(), Vec::new());
        if self.module.target.vendor() == Vendor::Nvidia {
            let found = schedule::check(&paths.graph)?.into_iter();
            return Ok(found
                .map(|(index, hazard)| self.finding(&paths, None, index, hazard))
                .collect());
        }
        paths.follow(false, |tracker, index, pass| {
            let instruction = &paths.graph.code().at(index).instruction;
            tracker.step(instruction, index as u32, &mut |it| found.push(it));
            if pass == Pass::Last {
                findings
                    .extend(found.iter().map(|&it| self.finding(&paths, Some(tracker), index, it)));
            }
            found.clear();
            false
        })?;
        findings.sort_by_key(|it| it.consumer.place);
        Ok(findings)
    }

    pub(super) fn finding(
        &self,
        paths: &Paths,
        tracker: Option<&Tracker>,
        index: usize,
        hazard: Hazard,
    ) -> Finding {
        let site = |index: usize| {
            let (located, section) =
                (&paths.graph.code().at(index), paths.graph.function().section);
            Site::new(self.module, Place { section, address: located.address }, located.instruction)
        };
        let (consumer, producer) = (site(index), hazard.producer.map(|it| site(it as usize)));
        let earlier = producer.as_ref().map(|it| &it.instruction);
        let [problem, advice] = match tracker {
            Some(tracker) => amd::describe(tracker, &hazard, &consumer.instruction, earlier),
            None => sass::describe(&hazard, &consumer.instruction, earlier),
        };
        Finding { hazard, consumer, producer, problem, advice }
    }
}
