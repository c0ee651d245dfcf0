//! Parts of a drawing that lead somewhere when they are clicked.

use super::Aabb;
use crate::run::Block;
use crate::views::View;

/// What a click asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Moving the selection and the clock to the node of the search with this index.
    Visit(usize),
    /// Entering the room that has the metrics with these indexes across, up and deep.
    Enter([usize; 3]),
    /// Choosing the interval with this index, or the whole program.
    Choose(Option<u32>),
    /// Selecting a block of the grid.
    Select(Block),
    /// Giving this exhibit other settings.
    Become(Box<View>),
    /// Showing this view, and flying there.
    Open(Box<View>),
    /// Each of these in turn.
    All(Vec<Action>),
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
