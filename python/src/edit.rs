//! The arguments of `Module.edit`, which are read first so that the work needs no interpreter.

use gpuisa_program::ErrorKind;
use gpuisa_program::model::Place;
use gpuisa_program::rewrite::{Code, OnHazards, Rewriter, Rewritten};
use gpuisa_program::source::text::Source;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyMapping, PyString, PyTuple};

use crate::fault::{Fault, Result, remarks};
use crate::function::place_of;
use crate::input::{self, File};
use crate::instruction::Instruction;
use crate::store::Store;

/// An edit's position against its place.
#[derive(Clone, Copy)]
pub enum Verb {
    Replace,
    Before,
    After,
}

enum Where {
    Known(Place),
    Named(String),
}

enum What {
    Text(String),
    Bytes(Vec<u8>),
}

pub struct Edits<'a> {
    store: &'a Store,
    listing: Option<File>,
    spots: Vec<(Verb, Where, What)>,
}

pub fn on_hazards(fix: bool, allow_hazards: bool) -> PyResult<OnHazards> {
    match (fix, allow_hazards) {
        (true, true) => Err(PyTypeError::new_err("give `fix` or `allow_hazards`, and not both")),
        (true, _) => Ok(OnHazards::Mend),
        (_, true) => Ok(OnHazards::Allow),
        _ => Ok(OnHazards::Refuse),
    }
}

impl<'a> Edits<'a> {
    pub fn new(store: &'a Store, listing: Option<&Bound<PyAny>>) -> PyResult<Self> {
        Ok(Self { store, listing: listing.map(File::of_text).transpose()?, spots: Vec::new() })
    }

    pub fn add(&mut self, verb: Verb, code_by_place: Option<&Bound<PyMapping>>) -> PyResult<()> {
        for pair in code_by_place.map(|it| it.items()).transpose()?.into_iter().flatten() {
            let (place, code): (Bound<PyAny>, Bound<PyAny>) = pair.extract()?;
            let place = if place.is_instance_of::<PyString>() {
                Where::Named(place.extract()?)
            } else if place.hasattr("__index__")? {
                Where::Named(format!("{:#x}", place.extract::<u64>()?))
            } else if matches!(verb, Verb::Before) || place.is_instance_of::<Instruction>() {
                Where::Known(place_of(self.store, &place)?)
            } else {
                let message = format!("only `before` takes {place:?}: name one instruction");
                return Err(PyTypeError::new_err(message));
            };
            let code = if code.is_instance_of::<PyString>() {
                What::Text(code.extract()?)
            } else if code.is_instance_of::<Instruction>() {
                What::Bytes(self.encoded(&code)?)
            } else if code.is_instance_of::<PyList>() || code.is_instance_of::<PyTuple>() {
                let each = code.try_iter()?.map(|it| self.encoded(&it?));
                What::Bytes(each.collect::<PyResult<Vec<_>>>()?.concat())
            } else {
                What::Bytes(input::bytes(&code)?)
            };
            self.spots.push((verb, place, code));
        }
        Ok(())
    }

    /// The bytes of an instruction that means the same anywhere in the module.
    fn encoded(&self, object: &Bound<PyAny>) -> PyResult<Vec<u8>> {
        let (given, chip) = (object.cast::<Instruction>()?.get(), self.store.module().target);
        let refusal =
            |why| Err(Fault::new(ErrorKind::Refused, format_args!("{object:?} {why}")).into());
        if given.instruction.target().name() != chip.name() {
            refusal(format!("is for {}, and the module for {chip}", given.instruction.target()))
        } else if given.instruction.branch_target(0).is_some() {
            refusal("would aim elsewhere in its new place: give a branch as text".into())
        } else {
            Ok(given.__bytes__()?)
        }
    }

    /// The new file, and the warnings about the texts.
    pub fn make(&self, on_hazards: OnHazards) -> Result<(Rewritten, Vec<String>)> {
        let (module, mut warnings) = (self.store.module(), Vec::new());
        let mut rewriter = Rewriter::new(module)?.on_hazards(on_hazards);
        if let Some(listing) = self.listing.as_ref().map(File::source) {
            warnings.extend(remarks(&listing, &rewriter.replace_functions(&listing)?));
        }
        for (verb, place, code) in &self.spots {
            let place = match place {
                Where::Known(place) => *place,
                Where::Named(name) => rewriter.place(name)?,
            };
            let text = if let What::Text(text) = code { text } else { "" };
            let source =
                Source::new(&format!("<text for {}>", module.describe(place)), text.as_bytes());
            let code = if let What::Bytes(bytes) = code {
                Code::Bytes(bytes)
            } else {
                Code::Text(source.clone())
            };
            let outcome = match verb {
                Verb::Replace => rewriter.replace(place, code),
                Verb::Before => rewriter.insert_before(place, code),
                Verb::After => rewriter.insert_after(place, code),
            };
            let fault = |error| Box::<Fault>::from(error).with_address(place.address);
            warnings.extend(remarks(&source, &outcome.map_err(fault)?));
        }
        Ok((rewriter.finish()?, warnings))
    }
}
