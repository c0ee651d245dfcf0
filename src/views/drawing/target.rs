//! Parts of a drawing that lead somewhere when they are clicked.

use super::Aabb;

/// What a click asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Moving the selection and the clock to the node of the search with this index.
    Visit(usize),
    /// Entering the room that has the metrics with these indexes across, up and deep.
    Enter([usize; 3]),
}

/// A box that answers the pointer, and is not drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The box.
    pub bounds: Aabb,
    /// What hovering over it tells.
    pub hint: String,
    /// What a click does.
    pub action: Action,
}
