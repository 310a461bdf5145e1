//! The lists of operands that building takes.

use crate::{Argument, Error, Target, amd};

/// The operands of one instruction, in the order of its text: a tuple of things that convert to an
/// [`Argument`] or are [`amd::Portable`], one such thing alone, or a slice of `Argument`s.
pub trait Arguments: sealed::List {}

impl<T: sealed::List> Arguments for T {}

mod sealed {
    use crate::{Argument, Error, Target};

    pub trait List {
        fn with_slice<T>(
            self,
            target: Target,
            take: impl FnOnce(&[Argument]) -> Result<T, Error>,
        ) -> Result<T, Error>;
    }

    /// Settling a portable operand here keeps its tables out of the programs that have none.
    pub trait Item {
        fn argument(self, target: Target, index: usize) -> Result<Argument, Error>;
    }
}

impl<A: Into<Argument>> sealed::Item for A {
    fn argument(self, _: Target, _: usize) -> Result<Argument, Error> {
        Ok(self.into())
    }
}

impl sealed::Item for amd::Portable {
    fn argument(self, target: Target, index: usize) -> Result<Argument, Error> {
        amd::Portable::argument(self, target, index)
    }
}

impl<A: sealed::Item> sealed::List for A {
    fn with_slice<T>(
        self,
        target: Target,
        take: impl FnOnce(&[Argument]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        (self,).with_slice(target, take)
    }
}

impl sealed::List for &[Argument] {
    fn with_slice<T>(
        self,
        _: Target,
        take: impl FnOnce(&[Argument]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        take(self)
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<$($type: sealed::Item),*> sealed::List for ($($type,)*) {
            fn with_slice<T>(
                self,
                _target: Target,
                take: impl FnOnce(&[Argument]) -> Result<T, Error>,
            ) -> Result<T, Error> {
                take(&[$(self.$index.argument(_target, $index)?),*])
            }
        }
    )*};
}
tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
}
