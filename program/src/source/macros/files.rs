//! The files that a text includes, which the caller reads.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::body::Reading;
use crate::Diagnostic;
use crate::source::text::{Line, Source, Span, blank_blocks};

/// Finds and reads a file for `.include` and `.incbin`. It is given the name in the text, and the name of
/// the file that has that text. It gives a name for messages and the bytes, or why it cannot.
pub type Includer<'a> = &'a dyn Fn(&str, &str) -> Result<(String, Vec<u8>), String>;

/// Each is read once, however often it is included.
pub struct Files<'a> {
    includer: Option<Includer<'a>>,
    texts: RefCell<HashMap<Request, Rc<File<'static>>>>,
}

/// A name, and that of the file which has it.
type Request = (String, Arc<str>);

pub struct File<'a> {
    name: Arc<str>,
    original: Cow<'a, str>,
    /// The same without block comments, if it has any.
    blanked: Option<String>,
    /// A block comment that is never closed.
    pub fault: Option<Diagnostic>,
}

impl<'a> File<'a> {
    pub fn new(name: &str, original: Cow<'a, str>) -> Self {
        let (blanked, fault) = match blank_blocks(Span::new(&original)) {
            (Cow::Owned(blanked), fault) => (Some(blanked), fault),
            (Cow::Borrowed(_), fault) => (None, fault),
        };
        Self { name: name.into(), original, blanked, fault }
    }

    pub fn reading<'r>(&'r self, caller: Option<&'r Line<'r>>) -> Reading<'r> {
        let (rest, original) =
            (Span::new(self.blanked.as_ref().map_or(&self.original, |it| it)), &*self.original);
        Reading {
            rest,
            original: Some(original),
            file: &self.name,
            number: 0,
            bindings: None,
            caller,
        }
    }
}

impl<'a> Files<'a> {
    pub fn new(includer: Option<Includer<'a>>) -> Self {
        Self { includer, texts: RefCell::default() }
    }

    /// The name and the bytes of the file that `line` names with `quoted`.
    pub fn bytes(&self, line: &Line, quoted: Span) -> Result<(String, Vec<u8>), Diagnostic> {
        let fault = |why: &str| Diagnostic::error(quoted, why);
        let name = quoted.split_string().filter(|(_, behind)| behind.text.is_empty());
        let (name, _) = name.ok_or_else(|| fault("expected a file's name in double quotes"))?;
        let includer = self.includer.ok_or_else(|| fault("no file can be included here"))?;
        includer(name.text, line.file).map_err(|why| fault(&why))
    }

    pub fn text(&self, line: &Line, quoted: Span) -> Result<Rc<File<'static>>, Diagnostic> {
        let (key, mut texts) = ((quoted.text.into(), line.file.clone()), self.texts.borrow_mut());
        if let Some(file) = texts.get(&key) {
            return Ok(file.clone());
        }
        let (name, bytes) = self.bytes(line, quoted)?;
        let file = File::new(&name, Source::new(&name, &bytes).whole().text.to_owned().into());
        if file.fault.is_some() {
            return Err(Diagnostic::error(quoted, "this file has a `/*` that is never closed"));
        }
        Ok(texts.entry(key).or_insert(file.into()).clone())
    }
}
