//! What a record can only name, since the tables define it.

use std::fmt;

macro_rules! words {
    ($($name:ident $default:literal),*) => {$(
        #[derive(Clone, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub Option<String>);

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}::{}", stringify!($name), self.0.as_deref().unwrap_or($default))
            }
        }
    )*};
}
words!(Flow "Next", Suffix "E32");
